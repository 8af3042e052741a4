// SPDX-License-Identifier: MIT
/* The small functions of mg_os.h. */
#include <limits.h>
#include "mg_os.h"
#include <zlib.h>

#include "util/futex.h"

void memcpy_fromio(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i += sizeof(u32)) {
		u32 word = readl((const u32 *)((const char *)from + i));

		memcpy((char *)to + i, &word, sizeof(word));
	}
}

void memcpy_toio(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i += sizeof(u32)) {
		u32 word;

		memcpy(&word, (const char *)from + i, sizeof(word));
		writel(word, (u32 *)((char *)to + i));
	}
}

int scnprintf(char *text, size_t size, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(text, size, format, args);
	va_end(args);
	return min(length, (int)size - 1);
}

/* zlib inverts before and after; the kernel leaves that to the caller. */
u32 crc32_le(u32 crc, const u8 *bytes, size_t size)
{
	return ~crc32(~crc, bytes, size);
}

void wake_up_all(wait_queue_head_t *queue)
{
	mg_futex_wake(&queue->wakes, INT_MAX);
}

bool mg_wait_queue_sleep(wait_queue_head_t *queue, u32 seen, int64_t deadline)
{
	int64_t left = deadline - mg_now_ns();

	if (left > 0)
		mg_futex_wait(&queue->wakes, seen, left);
	return left > 0;
}
