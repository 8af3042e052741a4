# SPDX-License-Identifier: MIT
# For the kernel's own build, which makes the guest's modules: see tools/vm/image.mk.
include $(src)/driver/core/Kbuild $(src)/driver/kernel/Kbuild

obj-m := nvidia.o $(kernel-modules:%=nvidia-%.o)
nvidia-y := $(addprefix driver/core/,$(core-y)) $(addprefix driver/kernel/,$(kernel-host-y))
$(foreach name,$(kernel-modules),$(eval nvidia-$(name)-y := driver/kernel/$(name).o))
ccflags-y := -I$(src) -I$(src)/include -I$(src)/driver/kernel -Werror -g0 \
	-Wno-declaration-after-statement
