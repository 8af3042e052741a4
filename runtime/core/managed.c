// SPDX-License-Identifier: MIT
/* Advice about managed memory, kept for each page of an allocation that has been given any. */
#include "runtime.h"

#define ADVICE_PAGE 4096ul

/* Places are stored less MG_NOWHERE, so that zeros are the default. */
struct mg_page_advice {
	bool read_mostly;
	uint8_t preferred, last_prefetch;
	uint32_t accessed_by;
};

struct pages {
	struct mg_page_advice *first, *end;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static enum mg_error find_pages(const void *pointer, size_t size, struct pages *pages)
{
	uintptr_t start = (uintptr_t)pointer, base;
	struct mg_pointer_info info;
	enum mg_error error = mg_enter();

	if (error)
		return error;
	mg_memory_find(pointer, &info);
	base = (uintptr_t)info.base;
	if (info.kind != MG_MEMORY_MANAGED || !size || size > info.size - (start - base))
		return mg_refuse(MG_ERROR_INVALID_VALUE, "%zu bytes at %p are not managed memory",
				 size, pointer);
	pages->first =
		mg_memory_notes(pointer, (info.size / ADVICE_PAGE + 2) * sizeof(*pages->first));
	if (!pages->first)
		return MG_ERROR_OUT_OF_MEMORY;
	pages->end = pages->first + (DIV_ROUND_UP(start + size, ADVICE_PAGE) - base / ADVICE_PAGE);
	pages->first += start / ADVICE_PAGE - base / ADVICE_PAGE;
	return MG_SUCCESS;
}

static enum mg_error check_place(int device)
{
	return device == MG_ON_HOST ? MG_SUCCESS : mg_check_device(device);
}

static void advise(struct mg_page_advice *page, enum mg_advice advice, int device)
{
	if (advice <= MG_ADVISE_NOT_READ_MOSTLY)
		page->read_mostly = advice == MG_ADVISE_READ_MOSTLY;
	else if (advice <= MG_ADVISE_NO_PREFERRED)
		page->preferred = advice == MG_ADVISE_PREFERRED ? device - MG_NOWHERE : 0;
	else if (advice == MG_ADVISE_ACCESSED_BY)
		page->accessed_by |= BIT(device - MG_ON_HOST);
	else
		page->accessed_by &= ~BIT(device - MG_ON_HOST);
}

enum mg_error mg_managed_advise(const void *pointer, size_t size, enum mg_advice advice, int device)
{
	struct pages pages;
	enum mg_error error = advice && advice <= MG_ADVISE_NOT_ACCESSED_BY ?
				      find_pages(pointer, size, &pages) :
				      MG_ERROR_INVALID_VALUE;

	if (!error && (advice == MG_ADVISE_PREFERRED || advice >= MG_ADVISE_ACCESSED_BY))
		error = check_place(device);
	if (error)
		return error;
	pthread_mutex_lock(&lock);
	for (struct mg_page_advice *page = pages.first; page < pages.end; page++)
		advise(page, advice, device);
	pthread_mutex_unlock(&lock);
	return MG_SUCCESS;
}

enum mg_error mg_managed_prefetch(const void *pointer, size_t size, int device,
				  struct mg_stream *stream)
{
	struct pages pages;
	enum mg_error error = find_pages(pointer, size, &pages) ?: check_place(device);

	error = error ?: mg_stream_resolve(&stream);
	if (error)
		return error;
	pthread_mutex_lock(&lock);
	for (struct mg_page_advice *page = pages.first; page < pages.end; page++)
		page->last_prefetch = device - MG_NOWHERE;
	pthread_mutex_unlock(&lock);
	return MG_SUCCESS;
}

enum mg_error mg_managed_get_info(const void *pointer, size_t size, struct mg_managed_info *info)
{
	struct mg_page_advice common;
	struct pages pages;
	enum mg_error error = info ? find_pages(pointer, size, &pages) : MG_ERROR_INVALID_VALUE;

	if (error)
		return error;
	pthread_mutex_lock(&lock);
	common = *pages.first;
	for (const struct mg_page_advice *page = pages.first; page < pages.end; page++) {
		common.read_mostly &= page->read_mostly;
		common.accessed_by &= page->accessed_by;
		if (page->preferred != common.preferred)
			common.preferred = 0;
		if (page->last_prefetch != common.last_prefetch)
			common.last_prefetch = 0;
	}
	pthread_mutex_unlock(&lock);
	*info = (struct mg_managed_info){ common.read_mostly, common.preferred + MG_NOWHERE,
					  common.last_prefetch + MG_NOWHERE, common.accessed_by };
	return MG_SUCCESS;
}
