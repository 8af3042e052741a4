// SPDX-License-Identifier: MIT
/* The words of a finding. */
#include <stdlib.h>

#include "check.h"
#include "mockgpu.h"

#define NULL_REACH (4u << 20) /* Linux puts no program lower */

#define TITLE_ROW(id, title) [MG_DEFECT_##id] = (title),
static const char *const titles[] = { MG_DEFECTS(TITLE_ROW) };

static const char *const verbs[MG_NR_DEEDS] = {
	[MG_DEED_NONE] = "",	    [MG_DEED_READ] = "reads",
	[MG_DEED_WRITE] = "writes", [MG_DEED_ATOMIC] = "atomically changes",
	[MG_DEED_WAIT] = "waits",
};

static void put_and_free(FILE *out, char *text)
{
	fputs(text, out);
	free(text);
}

static void put_place(FILE *out, const struct mg_finding *finding, const struct mg_actor *actor)
{
	if (actor->line) {
		put_and_free(out, mg_clean_text(finding->names + actor->file));
		fprintf(out, ":%u", actor->line);
	} else {
		fprintf(out, "PTX line %u", actor->ptx_line);
	}
}

static void put_thread(FILE *out, const char *word, const uint32_t index[3])
{
	fprintf(out, "%s (%u,%u,%u)", word, index[0], index[1], index[2]);
}

static const char *bytes(uint64_t count)
{
	return count == 1 ? "byte" : "bytes";
}

static void put_allocation(FILE *out, const struct mg_entry *entry, uint32_t pid)
{
	const char *origin = mg_origin_text(entry->origin, pid);

	if (!(entry->flags & MG_ENTRY_USERS)) {
		fprintf(out, "%llu %s of the runtime's, such as a module's variables", entry->size,
			bytes(entry->size));
		return;
	}
	fprintf(out, "%sallocation %u: %llu %s of %s memory at %#llx%s%s",
		entry->flags & MG_ENTRY_FREED ? "freed " : "", entry->number, entry->size,
		bytes(entry->size),
		entry->kind == MG_MEMORY_DEVICE	 ? "device" :
		entry->kind == MG_MEMORY_MANAGED ? "managed" :
						   "pinned",
		entry->base, *origin ? ", made in " : "", origin);
}

static void put_target(FILE *out, const struct mg_finding *finding, uint32_t pid)
{
	const struct mg_entry *entry = &finding->entry;
	__u64 offset = finding->address - entry->base;

	if (finding->region != MG_REGION_GLOBAL) {
		fprintf(out, " at offset %d of the %llu %s of %s memory.\n", (int)offset,
			entry->size, bytes(entry->size),
			finding->region == MG_REGION_SHARED ? "shared" : "local");
		return;
	}
	fprintf(out, " at %#llx.\n", finding->address);
	if (offset + UINT32_MAX > entry->size + 2ull * UINT32_MAX || !entry->size) {
		fprintf(out, "  That is near no allocation. %s.\n",
			finding->address < NULL_REACH ? "The pointer may be null" :
							"A kernel cannot use ordinary host memory");
		return;
	}
	if (finding->address < entry->base)
		fprintf(out, "  That is %llu %s before ", -offset, bytes(-offset));
	else if (offset >= entry->size)
		fprintf(out, "  That is %llu %s after the end of ", offset - entry->size,
			bytes(offset - entry->size));
	else
		fprintf(out, "  That is at offset %llu of ", offset);
	put_allocation(out, entry, pid);
	fputs(".\n", out);
}

static void put_details(FILE *out, const struct mg_finding *finding, uint32_t pid)
{
	const struct mg_actor *other = &finding->other;

	put_thread(out, "  Thread", finding->actor.thread);
	put_thread(out, " of block", finding->block);
	fprintf(out, " %s", verbs[finding->actor.deed]);
	if (finding->defect == MG_DEFECT_BARRIER) {
		fputs(" there.\n", out);
	} else {
		fprintf(out, " %u %s", finding->size, bytes(finding->size));
		put_target(out, finding, pid);
	}
	if (other->deed)
		put_thread(out, "  Thread", other->thread);
	if (finding->defect == MG_DEFECT_BARRIER && finding->size) {
		fprintf(out, " has exited without reaching it, one of %u in the block.\n",
			finding->size);
	} else if (other->deed) {
		fprintf(out, " %s%s at ", verbs[other->deed],
			other->deed == MG_DEED_WAIT ? "" : " them");
		put_place(out, finding, other);
		fputs(other->deed == MG_DEED_WAIT ? " instead.\n" : ", with no barrier between.\n",
		      out);
	}
	if (!finding->actor.line)
		fputs("  Build with -lineinfo to see source lines.\n", out);
}

char *mg_finding_details(const struct mg_finding *finding, uint32_t pid)
{
	char *text;
	size_t size;
	FILE *out = mg_must(open_memstream(&text, &size));

	if (finding->defect == MG_DEFECT_LEAK) {
		fputs("  The program never frees ", out);
		put_allocation(out, &finding->entry, pid);
		fputs(".\n", out);
	} else {
		put_details(out, finding, pid);
	}
	fclose(out);
	return mg_must(text);
}

char *mg_finding_heading(const struct mg_finding *finding, uint32_t pid)
{
	char *text;
	size_t size;
	FILE *out = mg_must(open_memstream(&text, &size));

	fprintf(out, "%s in ", titles[finding->defect]);
	if (finding->defect == MG_DEFECT_LEAK) {
		fputs(mg_origin_text(finding->entry.origin, pid), out);
	} else {
		put_and_free(out, mg_demangle(finding->names));
		fputs(" at ", out);
		put_place(out, finding, &finding->actor);
		if (finding->defect != MG_DEFECT_BARRIER && finding->defect != MG_DEFECT_RACE)
			fprintf(out, ", which %s", verbs[finding->actor.deed]);
	}
	fclose(out);
	return mg_must(text);
}
