// SPDX-License-Identifier: MIT
/* What the pages of drills and storms share. They have no script. */
#include "page.h"

static const char style[] =
	":root{color-scheme:light dark;--pass:#1a7f37;--warn:#9a6700;--fail:#cf222e;--line:#8884;--dim:#777}"
	"@media(prefers-color-scheme:dark){:root{--pass:#3fb950;--warn:#d29922;--fail:#f85149;--dim:#999}}"
	"body{font:15px/1.5 system-ui,sans-serif;max-width:70rem;margin:2rem auto;padding:0 1rem;"
	"overflow-wrap:anywhere}"
	"h1{margin:0;font-size:1.6rem}h2{font-size:1.1rem;margin:1.8rem 0 .4rem}"
	"h3{font-size:.8rem;margin:1rem 0 .2rem;color:var(--dim);text-transform:uppercase}"
	"code,pre,table{font:13px/1.45 ui-monospace,monospace}"
	"pre{white-space:pre-wrap;background:#8881;padding:.6rem;margin:0;max-height:24rem;overflow:auto}"
	"nav{display:flex;flex-wrap:wrap;gap:3px;margin:1rem 0}"
	"nav a{width:1.1rem;height:1.1rem;border-radius:3px;background:var(--tone)}"
	".pass{--tone:var(--pass)}.warn{--tone:var(--warn)}.fail,.error{--tone:var(--fail)}"
	"details{border-top:1px solid var(--line);padding:.4rem 0}summary{cursor:pointer}"
	"summary b{display:inline-block;width:4rem;color:var(--tone);text-transform:uppercase;font-size:.8rem}"
	"summary span,.dim{color:var(--dim)}summary strong{margin-right:.6rem}"
	"summary p{margin:.1rem 0 0 5rem}section{margin:0 0 1rem 5rem;scroll-margin:7rem}section p{margin:.2rem 0}"
	"table{border-collapse:collapse}td{vertical-align:top;padding:0 .8rem 0 0}"
	"td:not(:last-child){white-space:nowrap;color:var(--dim)}td:first-child{text-align:right}"
	"tr.fault,tr.refused,tr.unsupported{color:var(--fail)}tr.kernel,tr.job{color:var(--warn)}"
	"tr.remedy,tr.script{font-weight:bold}"
	"@media(max-width:40rem){summary p,section{margin-left:0}}";

xmlTextWriterPtr mg_writer;

void mg_start_markup(FILE *out)
{
	mg_writer = mg_must(xmlNewTextWriter(xmlOutputBufferCreateFile(out, NULL)));
}

void mg_start_page(FILE *out, const char *title, const char *more_style)
{
	fputs("<!DOCTYPE html>\n", out);
	mg_start_markup(out);
	start("html");
	attribute("lang", "en");
	start("head");
	xmlTextWriterWriteRaw(
		mg_writer, BAD_CAST
		"<meta charset=\"utf-8\"/><meta name=\"viewport\" content=\"width=device-width\"/>");
	element("title", "%s", title);
	element("style", "%s%s", style, more_style);
	end();
	start("body");
}

int mg_end_markup(void)
{
	int ret = xmlTextWriterEndDocument(mg_writer);

	xmlFreeTextWriter(mg_writer);
	return ret < 0 ? -EIO : 0;
}

void mg_write_timeline(json_t *events)
{
	start("table");
	mg_for_each(event, events) {
		start_classed("tr", mg_text_of(event, "kind"));
		element("td", "%.2f s", seconds_of(event));
		element("td", "%s", mg_text_of(event, "kind"));
		element("td", "%s", mg_text_of(event, "text"));
		end();
	}
	end();
}
