// SPDX-License-Identifier: MIT
/* How the hardware serves one request of a warp: by sectors and lines, or by banks. */
#include "fw/profile/profile.h"

#define BANK_WIDTH 4u
#define BUCKETS 256
#define TAGS_PER_CYCLE 2

void mg_pattern_of_lines(struct pattern *pattern, const uint64_t *addresses, uint32_t lanes,
			 unsigned int size)
{
	uint8_t places[BUCKETS] = { 0 }; /* of the pieces, plus one */
	uint32_t count = 0, sectors = 0;

	for_each_bit(lane, lanes) {
		/* A misaligned access is about to trap. */
		unsigned int offset = addresses[lane] % MG_LINE_SIZE & -size;
		int64_t line = (int64_t)addresses[lane] >> __builtin_ctz(MG_LINE_SIZE);
		uint8_t bucket = line * FIBONACCI >> 56;

		while (places[bucket] && pattern->pieces[places[bucket] - 1].line != line)
			bucket++;
		if (!places[bucket]) {
			pattern->pieces[count] = (struct piece){ .line = line };
			places[bucket] = ++count;
		}
		pattern->pieces[places[bucket] - 1].bytes[offset / 64] |= (BIT(size) - 1)
									  << offset % 64;
	}
	for (struct piece *piece = pattern->pieces; piece < pattern->pieces + count; piece++) {
		piece->sectors = sectors_of(piece->bytes[0], piece->bytes[1]);
		piece->partial = piece->sectors & sectors_of(~piece->bytes[0], ~piece->bytes[1]);
		sectors += __builtin_popcount(piece->sectors);
	}
	pattern->demand =
		(struct demand){ 1, (uint64_t)__builtin_popcount(lanes) * size, sectors, 0 };
	pattern->nr_pieces = count;
	pattern->demand.passes =
		max(DIV_ROUND_UP(count, TAGS_PER_CYCLE),
		    min(count, DIV_ROUND_UP((uint32_t)pattern->demand.bytes, MG_LINE_SIZE)));
}

static uint32_t lanes_at(const uint64_t *addresses, uint64_t address, uint64_t significant)
{
	uint32_t lanes = 0;

	for (unsigned int lane = 0; lane < MG_LANES; lane++)
		lanes |= (uint32_t)!((addresses[lane] ^ address) & significant) << lane;
	return lanes;
}

void mg_pattern_of_atomics(struct pattern *pattern, const uint64_t *addresses, uint32_t lanes,
			   unsigned int size)
{
	mg_pattern_of_lines(pattern, addresses, lanes, size);
	pattern->demand.sectors_or_conflicts = 0;
	for (struct piece *piece = pattern->pieces; piece < pattern->pieces + pattern->nr_pieces;
	     piece++) {
		for_each_bit(sector, piece->sectors) {
			uint32_t rest = lanes & lanes_at(addresses,
							 piece->line * MG_LINE_SIZE +
								 sector * MG_SECTOR_SIZE,
							 -(uint64_t)MG_SECTOR_SIZE);
			int turns = 1;

			for (uint32_t same; rest & (rest - 1); rest &= ~same) {
				same = lanes_at(addresses, addresses[__builtin_ctz(rest)],
						UINT64_MAX);
				turns = max(turns, __builtin_popcount(rest & same));
			}
			piece->turns += turns;
		}
		pattern->demand.sectors_or_conflicts += piece->turns;
	}
}

/* A bank gives one word in a pass, to all the lanes that want it unless they must take turns. */
static unsigned int count_passes(const uint64_t *addresses, uint32_t lanes, unsigned int size,
				 bool take_turns)
{
	unsigned int shift = __builtin_ctz(max(size, BANK_WIDTH)), most = 0;
	unsigned int last_bank = (MG_SHARED_BANKS * BANK_WIDTH - 1) >> shift;
	uint32_t words[MG_SHARED_BANKS][MG_LANES];
	uint8_t depths[MG_SHARED_BANKS] = { 0 };

	for_each_bit(lane, lanes) {
		uint32_t word = (uint32_t)addresses[lane] >> shift, bank = word & last_bank;
		unsigned int i = take_turns ? depths[bank] : 0;

		while (i < depths[bank] && words[bank][i] != word)
			i++;
		words[bank][i] = word;
		depths[bank] += i == depths[bank];
		most = max(most, i + 1);
	}
	return most;
}

static bool agree_in_pairs(const uint64_t *addresses, uint32_t lanes, unsigned int distance)
{
	for_each_bit(lane, lanes)
		if (lanes & BIT(lane ^ distance) &&
		    (uint32_t)addresses[lane] != (uint32_t)addresses[lane ^ distance])
			return false;
	return true;
}

/*
 * The banks move 128 bytes at a time, so wide accesses go in phases of 16 or 8 lanes. Only lanes of
 * one phase conflict. A load whose lanes want the same in pairs has phases of twice as many.
 */
void mg_pattern_of_banks(struct pattern *pattern, const uint64_t *addresses, uint32_t lanes,
			 unsigned int size, enum mg_probe_kind kind)
{
	unsigned int width = MG_LANES * BANK_WIDTH / max(size, BANK_WIDTH);

	if (width < MG_LANES && kind == MG_PROBE_LOAD &&
	    (agree_in_pairs(addresses, lanes, 1) || agree_in_pairs(addresses, lanes, 2)))
		width *= 2;
	pattern->demand = (struct demand){ 1, (uint64_t)__builtin_popcount(lanes) * size, 0, 0 };
	for (unsigned int first = 0; first < MG_LANES; first += width) {
		unsigned int passes = count_passes(addresses, lanes & (BIT(width) - 1) << first,
						   size, kind == MG_PROBE_ATOMIC);

		pattern->demand.passes += passes;
		pattern->demand.sectors_or_conflicts += passes - !!passes;
	}
}

/* The constant cache gives one address at a time. */
void mg_pattern_of_constants(struct pattern *pattern, const uint64_t *addresses, uint32_t lanes,
			     unsigned int size)
{
	pattern->demand = (struct demand){ 1, (uint64_t)__builtin_popcount(lanes) * size, -1, 0 };
	for (; lanes; pattern->demand.sectors_or_conflicts++)
		lanes &= ~lanes_at(addresses, addresses[__builtin_ctz(lanes)], UINT64_MAX);
}
