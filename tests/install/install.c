// SPDX-License-Identifier: MIT
/* An installed mockgpu, used with nothing of the built tree on the search paths. */
#include "tests/lib/test.h"

#define MAKE \
	"env -u MAKEFLAGS make -s -C \"$TOP\" O=\"$(realpath --relative-base \"$TOP\" \"$BUILD\")\" "
#define WHERE " DESTDIR=\"$PWD\"/stage PREFIX=/opt/gpu"
#define AS_A_USER                                                    \
	"P=$PWD/stage/opt/gpu; EXAMPLES=$P/share/mockgpu/examples; " \
	"export PATH=$P/bin:/usr/bin:/bin:/usr/sbin PKG_CONFIG_PATH=$P/lib/pkgconfig; "

TEST(install_serves_compilers_and_builds)
{
	SH("umask 077 && " MAKE "install" WHERE);
	CHECK_STR(SH("find stage/opt/gpu -mindepth 1 ! -perm -o+r"), "");
	CHECK_STR(SH("find stage -maxdepth 4 -iregex '.*/[^/]*\\(cuda\\|nv\\)[^/]*'"), "");

	SH(AS_A_USER "mockgpu-cc -ptx $EXAMPLES/vector_add_kernel.c -o app.ptx");
	SH(AS_A_USER "cc $EXAMPLES/vector_add.c $(pkg-config --cflags --libs mockgpu) -o app");
	CHECK_HAS(SH(AS_A_USER "./app"), "verified");
	CHECK_HAS(SH("ldd app | grep libmockgpu.so.1"), "/stage/");

	SH(AS_A_USER "cmake -S \"$TOP\"/tests/install/project -B out -DEXAMPLES=$EXAMPLES && "
		     "env -u MAKEFLAGS cmake --build out && ctest --test-dir out --no-tests=error");
}

TEST(install_has_help_and_is_undone)
{
	SH("mkdir -p stage/opt/gpu/include && touch stage/opt/gpu/include/cuda.h");
	SH(MAKE "install" WHERE " && " MAKE "install" WHERE);
	CHECK_HAS(SH("cat stage/opt/gpu/share/man/man1/mockgpu-cc.1"),
		  "per\\-thread\n\\&what stream 0 means\n");
	CHECK_HAS(SH("cat stage/opt/gpu/share/man/man1/mockgpu.1"),
		  ".B \\-\\-strict\n\\&A warning is a failure\n");
	CHECK_STR(SH(AS_A_USER
		     "bash -c '. $0; for line; do COMP_WORDS=($line); "
		     "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
		     "_mockgpu ${COMP_WORDS[0]} ${COMP_WORDS[-1]} ${COMP_WORDS[-2]}; "
		     "echo ${COMPREPLY[*]}; done' $P/share/bash-completion/completions/mockgpu "
		     "'mockgpu reb' 'mockgpu drill run --st' 'mockgpu run --model h' "
		     "'mockgpu inject off' 'mockgpu drill play stuck' 'mockgpu-cc -ar'"),
		  "reboot\n--strict\nh100\noff-bus\nstuck-client\n-arch\n");
	SH("HOME=$PWD/stage " MAKE "uninstall 'PREFIX=~/opt/gpu'");
	CHECK_STR(SH("find stage ! -type d"), "stage/opt/gpu/include/cuda.h\n");
}
