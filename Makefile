# SPDX-License-Identifier: MIT
#
# make             build/bin, build/lib and build/include; installs nothing
# make install     into $(DESTDIR)$(PREFIX); "make uninstall" undoes it, "make deb" packages it
# make demo        break a GPU and mend it
# make check       all tests, some under ASan, UBSan and TSan; "make sanitize" runs more so
# make check-clients  tinygrad, Numba and cuda-bindings, from PyPI, on the driver API
# make compatibility  renew docs/compatibility.md
# make drills      the example scripts against every drill
# make lint        clang-format, clang-tidy, sparse, ruff, mypy and the rules for #include
# make fuzz, sweep, soak, endurance, coverage  longer searches: see docs/architecture.md
# make vm          what "mockgpu vm" boots, which it would otherwise make at its first use
# make bench       compare with PoCL
#
# Each folder's Kbuild lists its objects and declares what is linked from them.

version := 0.2.0

O ?= build
SANITIZE ?=
CFLAGS ?= -O2 -g

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all clean

folders := include driver fw runtime tools examples tests
kbuilds := $(sort $(wildcard $(folders:=/Kbuild) $(folders:=/*/Kbuild)))

include scripts/deps.mk
include scripts/build.mk
$(foreach file,$(kbuilds),$(call read-kbuild,$(file)))
include scripts/check.mk
include scripts/install.mk

all: $(products)

clean:
	rm -rf $(O)

-include $(objects:.o=.d)
