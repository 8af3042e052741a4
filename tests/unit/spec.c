// SPDX-License-Identifier: MIT
#include "fw/board/board.h"
#include "tests/lib/test.h"

static const char *reworded(const char *text)
{
	static struct mg_why why;
	struct mg_fault_spec spec;

	if (!mg_spec_parse(text, 4, &spec, &why))
		mg_spec_format(&spec, why.text);
	return why.text;
}

TEST(spec_reads_what_people_type)
{
	CHECK_STR(reworded("off-bus"), "off-bus,gpu=0");
	CHECK_STR(reworded(" OFF-BUS , GPU = 3 , At=Now\r\n"), "off-bus,gpu=3");
	CHECK_STR(reworded("cqe-corrupt,rate=0.25,count=7,cause=driver,at=launch:12"),
		  "cqe-corrupt,gpu=0,at=launch:12,cause=driver,count=7,rate=0.25");
	CHECK_STR(reworded("dma-error,at=250ms"), "dma-error,gpu=0,at=0.250s");
	CHECK_STR(reworded("dma-error,at=1us"), "dma-error,gpu=0,at=0.000001000s");
}

TEST(spec_is_refused_with_the_valid_choices)
{
	CHECK_HAS(reworded("meltdown"),
		  "unknown fault 'meltdown'; choose from: cqe-corrupt, cqe-illegal,");
	CHECK_HAS(reworded("meltdown"), ", inforom-corrupt");
	CHECK_HAS(reworded("off-bus,card=1"), "choose from: gpu, at, cause, count, rate");
	CHECK_HAS(reworded("off-bus,gpu=4"), "the node has: 0, 1, 2, 3");
	CHECK_HAS(reworded("off-bus,gpu=-1"), "unknown gpu");
	CHECK_HAS(reworded("off-bus,cause=driver"), "choose from: hardware");
	CHECK_HAS(reworded("off-bus,at=launch:0"), "bad at");
	CHECK_HAS(reworded("off-bus,at=5"), "bad at");
	CHECK_HAS(reworded("off-bus,count=0"), "bad count");
	CHECK_HAS(reworded("off-bus,rate=nan"), "bad rate");
	CHECK_HAS(reworded("off-bus,gpu=1,gpu=2"), "given twice");
}
