/* Gives the coverage counters pages of their own, so that processes can share them. */
SECTIONS
{
	__sancov_cntrs : ALIGN(4096) { fuzz_counters = .; *(__sancov_cntrs) }
	.counters_end : ALIGN(4096) { fuzz_counters_end = .; BYTE(0) }
}
INSERT AFTER .data;
