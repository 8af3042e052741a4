/* SPDX-License-Identifier: MIT */
/* PCI addresses as people write them, for NVML and nvidia-smi alike. */
#ifndef MG_UTIL_BUS_ID_H
#define MG_UTIL_BUS_ID_H

#include <stdbool.h>
#include <stdio.h>

#include "nvml/nvml.h"

/* Reads [DOMAIN:]BUS:DEVICE[.0], in hexadecimal. */
static inline bool mg_parse_bus_id(const char *text, nvmlPciInfo_t *pci)
{
	int end = 0;

	*pci = (nvmlPciInfo_t){ 0 };
	if (sscanf(text, "%8x:%2x:%2x%n", &pci->domain, &pci->bus, &pci->device, &end) != 3) {
		pci->domain = 0;
		if (sscanf(text, "%2x:%2x%n", &pci->bus, &pci->device, &end) != 2)
			return false;
	}
	text += end;
	return !text[0] || (text[0] == '.' && text[1] == '0' && !text[2]);
}

static inline bool mg_same_pci_address(const nvmlPciInfo_t *a, const nvmlPciInfo_t *b)
{
	return a->domain == b->domain && a->bus == b->bus && a->device == b->device;
}

#endif
