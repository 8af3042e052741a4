# SPDX-License-Identifier: MIT
# The demo, tests and linters. Targets that install packages first run a second make, which
# then finds them.

.PHONY: demo tests test check check-plain check-asan check-tsan sanitize soak endurance sweep coverage lint sparse format \
	kmod-check checkpatch includes

in-parallel = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) --output-sync=target

demo:
	@scripts/deps install build run
	@$(MAKE) $(in-parallel) all $(O)/examples/matmul
	@examples/demo.sh $(O)

tests: all $(test-inputs) $(foreach name,$(test-programs),$(inputs-of-$(name))) \
	$(addprefix $(O)/tests/,$(test-programs))

# A daemon's standard error goes nowhere that a test looks, so every sanitizer reports to a file.
# A process that is killed during its leak check leaves one too, with no finding in it.
reports = $(abspath $(O))/tests/reports/$*
test: $(addprefix test/,$(filter-out $(SKIP),$(test-programs)))
$(addprefix test/,$(test-programs)): test/%: all $(O)/tests/% $(test-inputs) $$(inputs-of-$$*)
	@rm -rf $(reports) && mkdir -p $(reports)
	@$(foreach tool,ASAN UBSAN TSAN,$(tool)_OPTIONS=log_path=$(reports)/$(tool):$$$(tool)_OPTIONS) \
		$(O)/tests/$* $(TESTS); status=$$?; \
		! grep -rlE 'ERROR: |WARNING: Thread|runtime error: |CHECK failed' $(reports) \
			| xargs -r cat | grep . && exit $$status

asan := O=$(O)/asan SANITIZE=address,undefined CFLAGS='-O1 -g1'
tsan := O=$(O)/tsan SANITIZE=thread CFLAGS='-O1 -g1'

# Each test program runs once here: these under sanitizers, the rest plain. They often sleep.
under-asan := test/node test/unit
under-tsan := test/soak
crowded = -j$(shell expr $$(nproc) + 1) --output-sync=target

check:
	@scripts/deps install build run check vm
	@$(MAKE) $(crowded) check-plain check-asan check-tsan

# The longest goes first.
check-plain:
	@$(MAKE) tests
	@$(MAKE) test/cuda test SKIP='$(notdir $(under-asan) $(under-tsan))'
check-asan:
	@$(MAKE) $(asan) $(under-asan)
check-tsan:
	@$(MAKE) $(tsan) $(under-tsan)

# More of them, for CI.
sanitize:
	@$(MAKE) $(crowded) $(asan) test SKIP='vm drill install limits matrix sweep $(notdir $(under-asan))'
	@$(MAKE) $(in-parallel) $(tsan) test/node test/faults

soak:
	@SOAK_CYCLES=1000 TEST_SECONDS=900 $(MAKE) $(in-parallel) $(tsan) test/soak

endurance:
	@SOAK_CLIENTS=16 SOAK_SECONDS=1200 TEST_SECONDS=1400 $(MAKE) $(in-parallel) test/soak \
		TESTS=soak_on_the_default_transport

sweep:
	@SWEEP_STRIDE=1 TEST_SECONDS=600 $(MAKE) $(in-parallel) test/sweep

# Counters are mapped onto their files, since a firmware ends by SIGKILL. The tests that are left
# out run programs that cannot write there.
counts = $(abspath $(O))/coverage/counts
coverage:
	@scripts/deps install build run check fuzz
	@rm -rf $(counts) && mkdir -p $(counts) && chmod 1777 $(counts)
	@$(MAKE) $(crowded) O=$(O)/coverage CC=$$(scripts/deps find clang) test \
		CFLAGS='-O1 -fprofile-instr-generate=$(counts)/%c%m -fcoverage-mapping \
			-fprofile-update=atomic -mllvm -runtime-counter-relocation' \
		LDFLAGS=-Qunused-arguments SKIP='drill guest install limits sandbox sweep vm'
	@scripts/coverage $(O)/coverage 85 driver/core fw runtime

kmod-check: vm

sources = $(shell find $(wildcard $(folders)) -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')
python-sources = $(shell find $(folders) scripts -name '*.py')
c-sources = $(sort $(objects:$(O)/obj/%.o=%.c))

format:
	@$$(scripts/deps find clang-format) -i $(sources)

# How far the analyzer follows each function. Its own default, 225000, takes longer than CI has.
TIDY_NODES ?= 20000
tidy/%: % | need-lint
	@$$(scripts/deps find clang-tidy) --quiet $< -- $(base-cflags) $(cflags-$<) \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) 2>/dev/null

# By the path under which the objects were made, so that none is made again.
sparse: vm | need-lint
	@image=$$(sh $(O)/$(guest-kit)/prepare) && env -u MAKEFLAGS -u O make -s \
		-C /usr/src/linux-headers-$${image##*/} M=/proc/self/fd/9/module \
		CONFIG_DEBUG_INFO_BTF_MODULES= C=2 CF=-Wsparse-error 9<$$image

# Debian has it only in the kernel's source package, which is not installed for that.
$(O)/checkpatch:
	@rm -rf $@.new && mkdir -p $@.new && cd $@.new && \
		apt-get -qq download $$(apt-cache depends linux-source | awk '/Depends/ { print $$2 }') && \
		dpkg-deb --fsys-tarfile *.deb | tar -xO --wildcards '*.tar.xz' --exclude '*patch*' | \
		tar -xJ --strip-components=2 --wildcards '*/scripts/checkpatch.pl' \
			'*/scripts/spelling.txt' '*/scripts/const_structs.checkpatch' && rm *.deb
	@mv $@.new $@

# Its exceptions are in .checkpatch.conf.
checkpatch: | $(O)/checkpatch
	@perl $(O)/checkpatch/checkpatch.pl -f $(wildcard driver/core/*.[ch] driver/kernel/*.[ch])

# Which part may include what: the rules are in the script.
includes:
	@python3 scripts/includes.py

lint:
	@scripts/deps install build check lint vm
	@$$(scripts/deps find clang-format) --dry-run -Werror $(sources)
	@$(MAKE) $(in-parallel) includes sparse checkpatch $(addprefix tidy/,$(c-sources))
	@$(MAKE) $(O)/venv
	@$(O)/venv/bin/ruff check -q --no-cache $(python-sources)
	@$(O)/venv/bin/ruff format -q --no-cache --diff $(python-sources)
	@$(O)/venv/bin/mypy --strict --cache-dir=$(O)/mypy $(python-sources)
