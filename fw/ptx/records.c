// SPDX-License-Identifier: MIT
/*
 * Between records, in which a lane's elements lie side by side, and a vector for each element.
 * AVX2 is quick to shuffle only within each half of a vector. So for records of two or four words,
 * each half is loaded or stored on its own, and takes four lanes.
 */
#include "fw/ptx/memory.h"

#define HALF_SIZE 16
#define HALF_WORDS 4

static bool goes_by_halves(unsigned int size, unsigned int pitch)
{
	return !gen.has_avx512 && size == 4 && (pitch == 2 || pitch == 4);
}

/* Makes each pair of @vectors into two others, which go to the two ends of the list. */
static void shuffle_pairs(ir *vectors, unsigned int count, const unsigned int picks[2][OCTET],
			  bool pairs_are_adjacent)
{
	ir old[4] = { 0 };

	memcpy(old, vectors, count * sizeof(*old));
	for (unsigned int pair = 0; pair < count / 2; pair++) {
		const unsigned int adjacent[] = { 2 * pair, 2 * pair + 1 };
		const unsigned int apart[] = { pair, pair + count / 2 };
		const unsigned int *from = pairs_are_adjacent ? adjacent : apart;
		const unsigned int *to = pairs_are_adjacent ? apart : adjacent;

		for (int side = 0; side < 2; side++)
			vectors[to[side]] =
				ir_shuffle(old[from[0]], old[from[1]], picks[side], OCTET);
	}
}

/* Each round parts the even words from the odd. */
static void unzip(ir *vectors, unsigned int pitch)
{
	static const unsigned int picks[2][OCTET] = { { 0, 2, 8, 10, 4, 6, 12, 14 },
						      { 1, 3, 9, 11, 5, 7, 13, 15 } };

	for (unsigned int round = 1; round < pitch; round *= 2)
		shuffle_pairs(vectors, pitch, picks, true);
}

static void zip(ir *vectors, unsigned int pitch)
{
	static const unsigned int picks[2][OCTET] = { { 0, 8, 1, 9, 4, 12, 5, 13 },
						      { 2, 10, 3, 11, 6, 14, 7, 15 } };

	for (unsigned int round = 1; round < pitch; round *= 2)
		shuffle_pairs(vectors, pitch, picks, false);
}

/* Reads 16 bytes from each of 2 * @pitch places, of which @count words may be touched. */
static void load_halves(const ir *places, unsigned int pitch, unsigned int count, ir *elements)
{
	const unsigned int picks[] = { 0,     1,	 2,	    count - 1,
				       count, count + 1, count + 2, 2 * count - 1 };
	ir_type type = ir_int_type(32, count);

	for (unsigned int i = 0; i < pitch; i++)
		elements[i] = ir_shuffle(ir_load(type, places[i], 1),
					 ir_load(type, places[pitch + i], 1), picks, OCTET);
	unzip(elements, pitch);
}

void load_records(ir pointer, unsigned int size, unsigned int count, unsigned int width,
		  unsigned int pitch, ir *elements)
{
	ir octets[4][MG_LANES / OCTET] = { 0 }, places[OCTET] = { 0 }, vectors[4] = { 0 }, all;

	if (!goes_by_halves(size, pitch)) {
		all = ir_load(ir_int_type(8 * size, pitch * width), pointer, 1);
		for (unsigned int i = 0; i < count; i++)
			elements[i] = ir_slice(all, i, pitch, width);
		return;
	}
	for (unsigned int octet = 0; octet < width / OCTET; octet++) {
		for (unsigned int i = 0; i < 2 * pitch; i++)
			places[i] = ir_at(pointer, (2 * pitch * octet + i) * HALF_SIZE);
		load_halves(places, pitch, HALF_WORDS, vectors);
		for (unsigned int i = 0; i < count; i++)
			octets[i][octet] = vectors[i];
	}
	for (unsigned int i = 0; i < count; i++)
		elements[i] = ir_concat(octets[i], width / OCTET);
}

void gather_records(const ir *pointers, unsigned int size, unsigned int count, ir *elements)
{
	if (size == 4 && count > 2) {
		load_halves(pointers, HALF_WORDS, count, elements);
		return;
	}
	for (unsigned int i = 0; i < count; i++) {
		elements[i] = LLVMGetPoison(ir_int_type(8 * size, OCTET));
		for (unsigned int lane = 0; lane < OCTET; lane++) {
			ir element = ir_load(ir_int_type(8 * size, 0),
					     ir_at(pointers[lane], i * size), size);

			elements[i] = LLVMBuildInsertElement(builder, elements[i], element,
							     ir_i32(lane), "");
		}
	}
}

static void store_halves(ir pointer, const struct value *data, unsigned int count,
			 unsigned int first, unsigned int pitch)
{
	ir vectors[4] = { 0 };

	for (unsigned int i = 0; i < pitch; i++)
		vectors[i] = ir_slice(to_vector(&data[min(i, count - 1)]), first, 1, OCTET);
	zip(vectors, pitch);
	for (unsigned int i = 0; i < 2 * pitch; i++)
		ir_store(ir_slice(vectors[i % pitch], i / pitch * HALF_WORDS, 1, HALF_WORDS),
			 ir_at(pointer, i * HALF_SIZE), 1);
}

ir record_piece(const struct value *data, unsigned int count, unsigned int first,
		unsigned int width, unsigned int pitch, unsigned int piece)
{
	ir all = join_elements(data, count);
	unsigned int picks[MG_LANES];

	for (unsigned int i = 0, at = piece * width; i < width; i++, at++)
		picks[i] = min(at % pitch, count - 1) * MG_LANES + first + at / pitch;
	return ir_shuffle(all, all, picks, width);
}

void store_records(ir pointer, const struct value *data, unsigned int count, unsigned int first,
		   unsigned int width, unsigned int pitch)
{
	unsigned int size = ir_bits(data->parts[0]) / 8;

	if (goes_by_halves(size, pitch))
		for (unsigned int lane = 0; lane < width; lane += OCTET)
			store_halves(ir_at(pointer, lane * pitch * size), data, count, first + lane,
				     pitch);
	else
		for (unsigned int piece = 0; piece < pitch; piece++)
			ir_store(record_piece(data, count, first, width, pitch, piece),
				 ir_at(pointer, piece * width * size), 1);
}
