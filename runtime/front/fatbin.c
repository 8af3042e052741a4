// SPDX-License-Identifier: MIT
/*
 * A fatbin is a header and a run of entries, each PTX or machine code for one architecture, and
 * each stored plain or compressed. No size in it is trusted.
 */
#include <errno.h>
#include <limits.h>
#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "fatbin.h"
#include "uapi/module.h"
#include "util/util.h"

#define MAX_ENTRIES 256

struct header {
	uint32_t magic;
	uint16_t version;
	uint16_t size;
	uint64_t entries_size;
};

#define KIND_PTX 1
#define KIND_CUBIN 2

#define FLAG_LZ4 0x2000
#define FLAG_ZSTD 0x8000
/* For one architecture alone, like sm_90a. */
#define FLAG_SPECIFIC 0x100000

struct entry_header {
	uint16_t kind;
	uint16_t version;
	uint32_t size;
	uint64_t payload_size;
	uint32_t compressed_size;
	uint32_t unknown0[2];
	uint32_t arch;
	uint64_t unknown1;
	uint64_t flags;
	uint64_t unknown2;
	uint64_t plain_size;
};

struct entry {
	struct entry_header header;
	const char *payload;
	int64_t rank; /* the highest is tried first */
};

static int damaged(struct fatbin_ptx *ptx, const char *problem)
{
	ptx->problem = problem;
	return -EINVAL;
}

static int64_t rank(const struct entry_header *entry, unsigned int device_arch)
{
	int64_t by_arch = entry->arch <= device_arch ? entry->arch : -(int64_t)entry->arch;
	bool suits = !!(entry->flags & FLAG_SPECIFIC) == (entry->arch == device_arch);

	return by_arch * 4 + suits * 2 + (entry->kind == KIND_PTX);
}

static int compare_ranks(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;

	return (left->rank < right->rank) - (left->rank > right->rank);
}

/* Returns how many entries may hold PTX, or -EINVAL. */
static int list_entries(const char *code, size_t size, unsigned int device_arch,
			struct entry entries[MAX_ENTRIES], struct fatbin_ptx *ptx)
{
	struct header header;
	int count = 0;

	if (size < sizeof(header))
		return damaged(ptx, "its header is cut short");
	memcpy(&header, code, sizeof(header));
	if (header.size < sizeof(header) || header.size > size ||
	    header.entries_size > size - header.size)
		return damaged(ptx, "its size is wrong");
	code += header.size;
	for (size = header.entries_size; size;) {
		struct entry_header entry;

		if (size < sizeof(entry))
			return damaged(ptx, "an entry is cut short");
		memcpy(&entry, code, sizeof(entry));
		if (entry.size < sizeof(entry) || entry.size > size ||
		    entry.payload_size > size - entry.size)
			return damaged(ptx, "an entry's size is wrong");
		if (count == MAX_ENTRIES)
			return damaged(ptx, "it has more than 256 entries");
		if (entry.kind == KIND_PTX || entry.kind == KIND_CUBIN)
			entries[count++] = (struct entry){ entry, code + entry.size,
							   rank(&entry, device_arch) };
		code += entry.size + entry.payload_size;
		size -= entry.size + entry.payload_size;
	}
	return count;
}

static bool decompress(const struct entry *entry, char *plain, size_t size)
{
	size_t compressed_size = entry->header.compressed_size;

	if (compressed_size > entry->header.payload_size || compressed_size > INT_MAX)
		return false;
	if (entry->header.flags & FLAG_ZSTD)
		return ZSTD_decompress(plain, size, entry->payload, compressed_size) == size;
	return LZ4_decompress_safe(entry->payload, plain, compressed_size, size) == (int)size;
}

/* The caller frees *@plain, which ends in a NUL. */
static int unpack(const struct entry *entry, char **plain, size_t *size, struct fatbin_ptx *ptx)
{
	bool compressed = entry->header.flags & (FLAG_LZ4 | FLAG_ZSTD);

	*size = compressed ? entry->header.plain_size : entry->header.payload_size;
	if (*size > MG_MAX_PTX_SIZE)
		return damaged(ptx, "an entry is larger than 256 MiB");
	*plain = malloc(*size + 1);
	if (!*plain)
		return -ENOMEM;
	(*plain)[*size] = '\0';
	if (!compressed)
		memcpy(*plain, entry->payload, *size);
	else if (!decompress(entry, *plain, *size))
		return damaged(ptx, "an entry does not decompress");
	return 0;
}

static int extract_entry(const struct entry *entry, struct fatbin_ptx *ptx)
{
	char *plain = NULL;
	size_t size;
	int ret = unpack(entry, &plain, &size, ptx);

	ptx->arch = entry->header.arch;
	if (!ret && entry->header.kind == KIND_PTX) {
		ptx->text = plain;
		return 0;
	}
	ret = ret ?: cubin_extract(plain, size, ptx);
	free(plain);
	return ret;
}

/* Only machine code that the device could run says anything about it. */
static void add_registers(const struct entry *entries, int count, unsigned int device_arch,
			  struct fatbin_ptx *ptx)
{
	for (const struct entry *entry = entries; entry < entries + count; entry++) {
		char *plain = NULL;
		size_t size;

		if (entry->header.kind != KIND_CUBIN || entry->header.arch > device_arch ||
		    entry->header.arch / 10 != device_arch / 10)
			continue;
		if (!unpack(entry, &plain, &size, ptx))
			cubin_annotate(plain, size, ptx);
		free(plain);
		return;
	}
}

/* clang embeds PTX as it is. */
static int extract_text(const char *code, size_t size, struct fatbin_ptx *ptx)
{
	static const char directive[] = ".target sm_";
	const char *target = memchr(code, '\0', size) ? strstr(code, directive) : NULL;

	if (!target)
		return damaged(ptx, "it is neither a fatbin nor PTX");
	ptx->arch = strtoul(target + strlen(directive), NULL, 10);
	ptx->text = strdup(code);
	return ptx->text ? 0 : -ENOMEM;
}

int fatbin_extract(const void *code, size_t size, unsigned int device_arch, struct fatbin_ptx *ptx)
{
	static const uint32_t magic = FATBIN_MAGIC;
	struct entry entries[MAX_ENTRIES];
	int count, ret = -ENOENT;

	*ptx = (struct fatbin_ptx){};
	if (size < sizeof(magic) || memcmp(code, &magic, sizeof(magic)) != 0)
		return extract_text(code, size, ptx);
	count = list_entries(code, size, device_arch, entries, ptx);
	if (count < 0)
		return count;
	qsort(entries, count, sizeof(*entries), compare_ranks);
	for (int i = 0; i < count && ret == -ENOENT; i++)
		ret = extract_entry(&entries[i], ptx);
	if (!ret)
		add_registers(entries, count, device_arch, ptx);
	return ret;
}
