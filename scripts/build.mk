# SPDX-License-Identifier: MIT
# The words that Kbuild files use. Within one, $(src) is its folder, and these may be set:
#
#   NAME-y       a group of objects, relative to the folder; "groups += NAME" declares it
#   ccflags-y    compiler flags for the folder's objects
#   products     further files that plain "make" builds
#   test-inputs  further files that tests need; inputs-of-NAME has those of one test program

private := lib/mockgpu
comma := ,
Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-7s %s\n' $(1) $@)

warnings := -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Wstrict-prototypes -Wmissing-prototypes -Wshadow -Wundef -Wvla $(if $(CI),-Werror)
sanitize := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
base-cflags := -std=gnu11 -D_GNU_SOURCE -Iinclude -I. -pthread -fPIC -fvisibility=hidden $(warnings)

objects :=
products :=
test-inputs :=
test-programs :=

define read-kbuild-text
src := $(patsubst %/Kbuild,%,$(1))
groups :=
ccflags-y :=
include $(1)
$$(foreach group,$$(groups),$$(eval $$(call add-group,$$(group))))
endef
read-kbuild = $(eval $(call read-kbuild-text,$(1)))

define add-group
$(1)-objects := $(addprefix $(O)/obj/$(src)/,$($(1)-y))
objects += $$($(1)-objects)
$$(foreach object,$$($(1)-y),$$(eval cflags-$(src)/$$(object:.o=.c) := $$(ccflags-y)))
endef

$(O)/obj/%.o: %.c | need-build
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(base-cflags) $(cflags-$<) $(CPPFLAGS) $(CFLAGS) $(sanitize) -MMD -MP -c $< -o $@

# Groups are looked up late, so a Kbuild may name those of any other folder.
.SECONDEXPANSION:
define link-text
$(O)/$(1): $$$$(foreach group,$(2),$$$$($$$$(group)-objects))
	$$(call say,LD)
	@mkdir -p $$(@D)
	$$(Q)$$(CC) $$(CFLAGS) $$(sanitize) $$(LDFLAGS) -pthread $$(filter %.o,$$^) $(3) -o $$@
endef

# $(call program,PATH,GROUPS,LIBS), and likewise the others. PATH is relative to $(O).
program = $(eval $(call link-text,$(1),$(2),$(3)))$(eval products += $(O)/$(1))
library = $(call program,$(1),$(2),-shared -Wl$(comma)-soname$(comma)$(notdir $(1)) $(3))
test-program = $(eval $(call link-text,tests/$(1),$(2) harness,$(3) -lcunit))$(eval test-programs += $(1))

# In LIBS: $(call use-runtime,DIR) links libmockgpu, found at DIR relative to the linked file.
use-runtime = -L$(O)/lib -lmockgpu -Wl,-rpath,'$$$$ORIGIN/$(1)'
runtime := $(O)/lib/libmockgpu.so

# $(call copy,FILE,PATH) puts a source file into the built tree.
define copy-text
$(O)/$(2): $(1)
	@install -Dm644 $$< $$@
products += $(O)/$(2)
endef
copy = $(eval $(call copy-text,$(1),$(2)))
