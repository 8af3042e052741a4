# SPDX-License-Identifier: MIT
# A guest for the kernel RELEASE: see "prepare". Its two folders are reached through descriptors,
# since neither make nor the kernel's build can take a space in a path.
kit := /proc/self/fd/8
here := /proc/self/fd/9
package := linux-image-$(RELEASE)
dkms := root/lib/modules/$(RELEASE)/updates/dkms
boot-modules := virtio_pci virtio_console virtio_blk 9pnet_virtio 9p overlay crc32c_generic ext4

.DELETE_ON_ERROR:
.PHONY: all
all: vmlinux initramfs modules.done

# Inputs count by their content: the files of an upgrade can be older than an image made before it.
sum = $(firstword $(shell cat $(sort $(1)) | cksum))
%.sum:
	rm -f $(basename $*).*.sum && touch $@

# The package is unpacked here, so that it does not become a kernel that this machine boots.
debian.done:
	rm -rf debian ./*.deb && mkdir debian
	if [ -r /boot/vmlinuz-$(RELEASE) ] && [ -d /lib/modules/$(RELEASE)/kernel ]; then \
		ln -s /boot /lib debian; \
	elif echo "mockgpu: fetching $(package)" && apt-get -qq download $(package) 2>apt.log; then \
		dpkg-deb --fsys-tarfile ./*.deb | tar -xC debian --wildcards './boot/vmlinuz*' \
			'*/modules.*' '*/virtio*' '*/9p/*' '*/fs/netfs/*' '*/fs/fscache/*' \
			'*/fs/overlayfs/*' '*/fs/ext4/*' '*/fs/jbd2/*' '*/mbcache.*' '*/crc*' && \
		depmod -b debian $(RELEASE) && rm ./*.deb; \
	else \
		cat apt.log; \
		echo "Missing: $(package), the kernel that matches the newest headers"; \
		echo "On Debian, run: sudo apt-get update && sudo apt-get install linux-headers-amd64"; \
		echo "That lets it be fetched without being installed. Or: sudo apt-get install $(package)"; \
		false; \
	fi
	touch $@

# Unpacking itself would take an emulated kernel longer than its boot. Its header says where from.
vmlinux: debian.done
	packed=debian/boot/vmlinuz-$(RELEASE); \
	sectors=$$(od -An -tu1 -j497 -N1 $$packed); offset=$$(od -An -tu4 -j584 -N4 $$packed); \
	tail -c +$$(((sectors + 1) * 512 + offset + 1)) $$packed | xz -dc --single-stream >$@.new
	mv $@.new $@

# Checking a module's signature and types would take longer than loading it.
initramfs: debian.done init.$(call sum,$(kit)/init $(kit)/image.mk).sum
	rm -rf ram && mkdir -p ram/modules && install $(kit)/init ram
	modprobe -C /dev/null -d debian -S $(RELEASE) --show-depends -a $(boot-modules) >ram/order
	awk -F/ '/^insmod/ && !seen[$$NF]++ { sub(/.*\/debian\//, ""); print 10 + ++n, $$0 }' ram/order | \
		while read -r number path; do \
			objcopy -R .BTF debian/$$path ram/modules/$$number-$${path##*/} || exit; \
		done
	cd ram && find . | cpio --quiet -o -H newc >../$@.new
	mv $@.new $@ && rm -r ram

modules.done: source.$(call sum,$(shell find $(kit)/source/ -type f)).sum
	mkdir -p $(dkms)
	cd $(kit)/source && for file in $$(find . -type f); do \
		install -CDm644 $$file $(here)/module/$$file || exit; \
	done
	+make -C /usr/src/linux-headers-$(RELEASE) M=$(here)/module CONFIG_DEBUG_INFO_BTF_MODULES= modules
	for module in module/*.ko; do objcopy -g $$module $(dkms)/$${module##*/} || exit; done
	cd $(dkms)/../.. && touch modules.order modules.builtin modules.builtin.modinfo
	depmod -b root $(RELEASE)
	touch $@
