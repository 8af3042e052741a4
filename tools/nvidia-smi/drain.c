// SPDX-License-Identifier: MIT
/* nvidia-smi drain. A drained GPU has no index, so it is named by its PCI address. */
#include "options.h"
#include "util/bus_id.h"

enum {
	PCI_ID,
	MODIFY,
	QUERY,
	NR_OPTIONS
};

static const struct smi_option options[] = {
	[PCI_ID] = { "p", "pciid", "BUS_ID", "The GPU" },
	[MODIFY] = { "m", "modify", "0|1", "With 1, hide it from new clients" },
	[QUERY] = { "q", "query", NULL, "Print whether it is draining" },
};

static const struct syntax syntax = {
	"drain -p BUS_ID (-m 0|1 | -q)", options, NR_OPTIONS, NULL, "-r --remove -d --discover",
};

int drain_main(int argc, char **argv)
{
	static const char *const states[] = { "not draining", "draining" };
	const char *given[NR_OPTIONS] = { 0 };
	nvmlEnableState_t state = 0;
	nvmlPciInfo_t pci;
	int ret;

	options_parse(&syntax, argc, argv, given);
	if (!given[PCI_ID] || !given[MODIFY] == !given[QUERY]) {
		options_help(&syntax);
		return EXIT_USAGE;
	}
	if (!mg_parse_bus_id(given[PCI_ID], &pci))
		return refuse_value("-p", given[PCI_ID], "DOMAIN:BUS:DEVICE.0");
	if (given[MODIFY] && (!parse_number(given[MODIFY], &state) || state >= ARRAY_SIZE(states)))
		return refuse_value("-m", given[MODIFY], "0 or 1");
	ret = driver_connect();
	if (ret)
		return ret;
	snprintf(pci.busId, sizeof(pci.busId), "%08X:%02X:%02X.0", pci.domain, pci.bus, pci.device);
	ret = given[QUERY] ? nvmlDeviceQueryDrainState(&pci, &state) :
			     nvmlDeviceModifyDrainState(&pci, state);
	if (ret)
		printf("Failed to %s the drain state of GPU %s: %s\n",
		       given[QUERY] ? "query" : "set", pci.busId, nvmlErrorString(ret));
	else if (given[QUERY])
		printf("The current drain state of GPU %s is: %s.\n", pci.busId, states[state]);
	else
		printf("Successfully set GPU %s drain state to: %s.\n", pci.busId, states[state]);
	return exit_status(ret);
}
