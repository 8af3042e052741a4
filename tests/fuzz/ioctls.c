// SPDX-License-Identifier: MIT
/*
 * Any run of ioctls on a node's three files leaves the node answering. An argument's words are
 * small numbers, any numbers, or what earlier calls returned.
 */
#include <errno.h>
#include <stdlib.h>

#include "fuzz.h"
#include "runtime/transport/transport.h"
#include "uapi/ioctl.h"
#include "uapi/queue.h"

#define WORDS 6

static const unsigned int minors[] = { MG_MINOR_CTL, MG_MINOR_UVM, 0, 0 };
static unsigned long commands[256];
static unsigned int nr_commands;

static void read_commands(void)
{
	FILE *pinned = fopen(getenv("FUZZ_INTERFACE") ?: "", "r");
	char line[256];

	CHECK(pinned);
	while (fgets(line, sizeof(line), pinned))
		if (strstr(line, "ioctl ") == line)
			commands[nr_commands++] = strtoul(strrchr(line, ' '), NULL, 10);
	fclose(pinned);
}

static uint64_t take_word(struct input *input, const uint64_t *returned)
{
	static const uint64_t usual[] = { 0, 1ull << 40, 1 << 30, sizeof(struct mg_channel_page) };
	unsigned int kind = take_bytes(input, 1);
	uint64_t low;

	switch (kind % 4) {
	case 0:
		return usual[kind / 4 % ARRAY_SIZE(usual)];
	case 1:
		return returned[kind / 4 % (4 * WORDS)];
	case 2:
		low = take_bytes(input, 1);
		return low | (uint64_t)(kind / 4) << 32;
	default:
		return take_bytes(input, 8);
	}
}

void fuzz_one(const uint8_t *data, size_t size)
{
	struct mg_dev *files[ARRAY_SIZE(minors)] = { 0 };
	uint64_t returned[ARRAY_SIZE(minors) * WORDS] = { 0 };
	struct input input = { data, data + size };

	if (!nr_commands)
		read_commands();
	watch_node();
	for (size_t i = 0; i < ARRAY_SIZE(minors); i++)
		CHECK(!mg_dev_open(minors[i], &files[i]) || !minors[i]);
	while (input.at < input.end) {
		uint64_t argument[MG_MAX_IOCTL_SIZE / sizeof(uint64_t)] = { 0 };
		unsigned int pick = take_bytes(&input, 1), file = pick % ARRAY_SIZE(minors);
		unsigned long command = commands[take_bytes(&input, 1) % nr_commands];

		for (size_t i = 0; i < WORDS && i * sizeof(*argument) < _IOC_SIZE(command); i++)
			argument[i] = take_word(&input, returned);
		if (pick >= 0xf8)
			command ^= BIT(take_bytes(&input, 1) % (_IOC_SIZESHIFT + 11));
		if (files[file] && pick / 4 == 1 && file) {
			mg_dev_close(files[file]);
			files[file] = NULL;
		} else if (files[file] && !mg_dev_ioctl(files[file], command, argument)) {
			memcpy(returned + pick / 8 % 4 * WORDS, argument,
			       WORDS * sizeof(*argument));
		}
	}
	CHECK_EQ(mg_dev_ioctl(files[0], MG_IOCTL_NODE_INFO, &(struct mg_node_info){ 0 }), 0);
	for (size_t i = 0; i < ARRAY_SIZE(minors); i++)
		if (files[i])
			mg_dev_close(files[i]);
}
