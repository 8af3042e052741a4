/* SPDX-License-Identifier: MIT */
/* Writing XML and HTML, one file at a time. libxml2 escapes every text. */
#ifndef MG_TOOLS_DRILL_PAGE_H
#define MG_TOOLS_DRILL_PAGE_H

#include <libxml/xmlwriter.h>

#include "drill.h"

extern xmlTextWriterPtr mg_writer;

void mg_start_markup(FILE *out);
/* Goes on into the body. */
void mg_start_page(FILE *out, const char *title, const char *more_style);
/* Closes what is open. Returns 0 or -errno. */
int mg_end_markup(void);
/* Each event has "ms", a "kind" and a "text". */
void mg_write_timeline(json_t *events);

#define start(name) xmlTextWriterStartElement(mg_writer, BAD_CAST(name))
#define end() xmlTextWriterFullEndElement(mg_writer)
#define attribute(name, ...) \
	xmlTextWriterWriteFormatAttribute(mg_writer, BAD_CAST name, __VA_ARGS__)
#define text(...) xmlTextWriterWriteFormatString(mg_writer, __VA_ARGS__)
#define element(name, ...) (start(name), text(__VA_ARGS__), end())
#define start_classed(name, class) (start(name), attribute("class", "%s", class))

static inline double seconds_of(const json_t *object)
{
	return (double)mg_number_of(object, "ms") / 1000;
}

#endif
