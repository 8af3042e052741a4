# SPDX-License-Identifier: MIT
# The built tree is installed whole, in a folder of its own, because "mockgpu run" puts its bin,
# lib and include first on the search paths. The usual folders get links to its public files.

.PHONY: install uninstall deb

PREFIX ?= /usr/local
# sh and zsh leave the tilde of PREFIX=~/.local as it is.
root = $(patsubst ~/%,$(HOME)/%,$(DESTDIR)$(PREFIX))
home := libexec/mockgpu

tree = $(sort $(products:$(O)/%=%))
links = $(filter bin/% include/mockgpu% lib/libmockgpu.%,$(tree)) $(private)
manual-pages = $(addprefix share/man/man1/,$(addsuffix .1,$(notdir $(filter bin/%,$(tree)))))
completions := $(addprefix share/bash-completion/completions/,mockgpu mockgpu-cc)
cmake-files := $(addprefix lib/cmake/mockgpu/mockgpu-,config.cmake config-version.cmake)

# pkg-config's name for each library: its folder, its name, and the folder of its headers.
package-mockgpu := lib mockgpu include
package-mockgpu-cudart := $(private) cudart $(private)/include
package-mockgpu-cuda := $(private) cuda $(private)/include
package-mockgpu-nvml := $(private) nvidia-ml $(private)/include
pc-files := $(patsubst package-%,lib/pkgconfig/%.pc,$(filter package-mockgpu%,$(.VARIABLES)))

generated = $(manual-pages) $(completions) $(cmake-files) $(pc-files)
fill-in = sed 's|@VERSION@|$(version)|; s|@HOME@|$(home)|; $(1)' $< | install -Dm644 /dev/stdin $@

$(O)/lib/pkgconfig/%.pc: packaging/mockgpu.pc.in Makefile
	$(Q)$(call fill-in,s|@NAME@|$*|; s|@LIBDIR@|$(word 1,$(package-$*))|; \
		s|@LIBRARY@|$(word 2,$(package-$*))|; s|@INCLUDEDIR@|$(word 3,$(package-$*))|)

$(O)/lib/cmake/mockgpu/%: packaging/%.in Makefile
	$(Q)$(call fill-in)

$(O)/share/bash-completion/completions/%: packaging/completion.bash
	$(Q)install -Dm644 $< $@

$(O)/share/man/man1/%.1: packaging/manual $(products)
	$(call say,MAN)
	@mkdir -p $(@D)
	$(Q)$< $(O)/bin/$* $(version) >$@

install: all $(addprefix $(O)/,$(generated))
	$(Q)rm -rf "$(root)/$(home)" "$(root)/share/mockgpu"
	$(Q)install -d "$(root)/$(home)" "$(root)/share/mockgpu" \
		$(foreach folder,$(sort $(dir $(links))),"$(root)/$(folder)")
	$(Q)tar -C $(O) -cf $(O)/tree.tar $(tree)
	$(Q)tar -C "$(root)/$(home)" --no-same-owner -xf $(O)/tree.tar && rm $(O)/tree.tar
	$(Q)cp -R README.md LICENSE docs examples "$(root)/share/mockgpu"
	$(Q)rm "$(root)/share/mockgpu/examples/Kbuild"
	$(Q)chmod -R u=rwX,go=rX "$(root)/$(home)" "$(root)/share/mockgpu"
	$(Q)for file in $(links); do ln -sfT "../$(home)/$$file" "$(root)/$$file" || exit; done
	$(Q)for file in $(generated); do install -Dm644 $(O)/$$file "$(root)/$$file" || exit; done

uninstall:
	$(Q)rm -rf "$(root)/$(home)" "$(root)/share/mockgpu" "$(root)/lib/cmake/mockgpu"
	$(Q)for file in $(links) $(generated); do rm -f "$(root)/$$file" || exit; done

deb:
	@scripts/deps install build deb
	@rm -rf $(O)/deb
	@$(MAKE) $(in-parallel) install DESTDIR=$(abspath $(O))/deb/debian/mockgpu PREFIX=/usr
	$(Q)packaging/deb $(O)/deb $(version) $(O)
