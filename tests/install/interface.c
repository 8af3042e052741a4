// SPDX-License-Identifier: MIT
/*
 * interface.txt pins what released programs rely on. A line there never changes or goes, but for
 * a pad that is put to use. To add what is new: tests/install/interface build >tests/install/interface.txt
 */
#include "tests/lib/test.h"

TEST(interface_is_as_pinned)
{
	SH("\"$TOP\"/tests/install/interface \"$BUILD\" | diff \"$TOP\"/tests/install/interface.txt -");
}
