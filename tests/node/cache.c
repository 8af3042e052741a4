// SPDX-License-Identifier: MIT
/* Whole nodes with a kernel cache that is shared, spoilt or on a full disk. */
#include "tests/lib/test.h"

#define JOB "mockgpu run \"$BUILD/tests/job\" 0 check"

/* With room for one entry, each node evicts what the other has just stored. */
TEST(cache_shared_by_two_nodes_changes_no_result)
{
	CHECK_STR(SH("export MOCKGPU_CACHE=cache; for kib in 4 8 1000; do rm -rf cache; "
		     "export MOCKGPU_CACHE_KIB=$kib; " JOB " & " JOB "; wait; "
		     "test $(cat cache/* | wc -c) -le $((kib * 1024)) || exit; done"),
		  "ok\nok\nok\nok\nok\nok\n");
	CHECK_STR(SH("ls cache | sed 's/.*mgc$/entry/' | uniq"), "entry\n");
}

TEST(cache_with_swapped_entries_changes_no_result)
{
	CHECK_STR(SH("export MOCKGPU_CACHE=cache; " JOB "; cp -r cache good; set -- cache/*; "
		     "mv $1 spare && mv $2 $1 && mv spare $2 && " JOB " && diff -r cache good"),
		  "ok\nok\n");
}

TEST(cache_on_a_full_disk_changes_no_result)
{
	CHECK_STR(SH("mkdir disk && unshare --user --map-root-user --mount sh -c '"
		     "mount -t tmpfs -o size=8k,mode=700 none disk && "
		     "head -c 8192 /dev/zero >disk/filler && MOCKGPU_CACHE=disk " JOB
		     " && ls disk'"),
		  "ok\nfiller\n");
}
