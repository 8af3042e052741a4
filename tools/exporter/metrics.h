/* SPDX-License-Identifier: MIT */
#ifndef MG_EXPORTER_METRICS_H
#define MG_EXPORTER_METRICS_H

#include <stdbool.h>
#include <stdio.h>

/* Writes one scrape in Prometheus's text format; or, failing, why NVML cannot be used. */
bool mg_write_metrics(FILE *out);

#endif
