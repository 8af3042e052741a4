// SPDX-License-Identifier: MIT
/*
 * The board's lasting record: its InfoROM, and the faults that no power cycle cures. A change
 * is stored before the driver can see it, so nothing that a client has read is ever lost.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <uuid/uuid.h>
#include <zlib.h>

#include "internal.h"

#define FORMAT "mockgpu-board"
#define SERIAL_BASE 1650000000000ull
#define SERIAL_RANGE 10000000000ull

void mg_record_new(struct mg_board *board)
{
	struct mg_inforom *record = &board->record;
	uint64_t number;

	memset(record, 0, sizeof(*record));
	uuid_generate_random(record->uuid);
	number = XXH3_64bits(record->uuid, sizeof(record->uuid));
	snprintf(record->serial, sizeof(record->serial), "%llu",
		 SERIAL_BASE + number % SERIAL_RANGE);
}

void mg_record_show(struct mg_board *board)
{
	struct mg_inforom *record = &board->record;
	struct mg_inforom *shown = &board->regs->inforom;

	if (!board->on_bus)
		return;
	record->crc =
		crc32(0, (const Bytef *)&record->flags, sizeof(*record) - sizeof(record->crc));
	mg_regs_write(shown, record, sizeof(*record));
	if (board->shows_damaged_record)
		WRITE_ONCE(shown->pad, 1);
}

static json_t *pack_faults(const struct mg_board *board)
{
	json_t *faults = json_array();

	for (unsigned int i = 0; i < board->nr_faults; i++) {
		const struct mg_injected *fault = &board->faults[i];
		char text[MG_SPEC_SIZE];

		if (fault->phase == MG_PHASE_SCHEDULED ||
		    mg_fault_cure(fault->spec.kind, fault->spec.cause) != MG_REMEDY_REPLACE)
			continue;
		mg_spec_format(&fault->spec, text);
		json_array_append_new(faults, json_pack("{ss sI}", "spec", text, "place",
							(json_int_t)fault->place));
	}
	return faults;
}

static json_t *pack(const struct mg_board *board)
{
	const struct mg_inforom *record = &board->record;
	json_t *ecc = json_array(), *rows = json_array();
	char uuid[UUID_STR_LEN];

	uuid_unparse_lower(record->uuid, uuid);
	for (int i = 0; i < MG_NR_ECC_COUNTERS; i++)
		json_array_append_new(ecc, json_integer(record->ecc[i]));
	for (const struct mg_row *row = record->rows; row < record->rows + record->nr_rows; row++)
		json_array_append_new(rows, json_pack("{sI sI si}", "address",
						      (json_int_t)row->address, "time",
						      (json_int_t)row->time, "state", row->state));
	return json_pack("{ss ss ss si so so so}", "model", board->model->id, "uuid", uuid,
			 "serial", record->serial, "flags", record->flags, "ecc", ecc, "rows", rows,
			 "faults", pack_faults(board));
}

int mg_record_store(struct mg_board *board)
{
	struct mg_why why;
	int ret = *board->path ? mg_state_store(board->path, FORMAT, pack(board), &why) : 0;

	if (ret && ret != board->store_error)
		fprintf(stderr, "%s\n", why.text);
	board->store_error = ret;
	return ret;
}

static bool unpack_rows(struct mg_board *board, json_t *rows)
{
	struct mg_inforom *record = &board->record;

	if (json_array_size(rows) > MG_MAX_BAD_ROWS)
		return false;
	for (record->nr_rows = 0; record->nr_rows < json_array_size(rows); record->nr_rows++) {
		struct mg_row *row = &record->rows[record->nr_rows];

		if (json_unpack(json_array_get(rows, record->nr_rows), "{sI sI si}", "address",
				&row->address, "time", &row->time, "state", &row->state) ||
		    row->address >= board->model->memory_size || row->state > MG_ROW_FAILED)
			return false;
	}
	return true;
}

static bool unpack_faults(struct mg_board *board, json_t *faults)
{
	for (size_t i = 0; i < json_array_size(faults); i++) {
		struct mg_fault_spec spec;
		struct mg_why why;
		const char *text;
		json_int_t place;

		if (json_unpack(json_array_get(faults, i), "{ss sI}", "spec", &text, "place",
				&place) ||
		    mg_spec_parse(text, MG_MAX_GPUS, &spec, &why))
			return false;
		spec.gpu = board->minor;
		if (mg_faults_add(board, &spec, place))
			return false;
	}
	return true;
}

static const char *unpack(struct mg_board *board, json_t *content)
{
	struct mg_inforom *record = &board->record;
	const char *model, *uuid, *serial;
	json_t *ecc, *rows, *faults;

	if (json_unpack(content, "{ss ss ss si so so so}", "model", &model, "uuid", &uuid, "serial",
			&serial, "flags", &record->flags, "ecc", &ecc, "rows", &rows, "faults",
			&faults) ||
	    uuid_parse(uuid, record->uuid) || !unpack_rows(board, rows) ||
	    !unpack_faults(board, faults))
		return "a value is missing or out of range";
	if (strcmp(model, board->model->id) != 0)
		return "it is the record of another model";
	snprintf(record->serial, sizeof(record->serial), "%s", serial);
	for (int i = 0; i < MG_NR_ECC_COUNTERS; i++)
		record->ecc[i] = json_integer_value(json_array_get(ecc, i));
	return NULL;
}

/* A slot without a record gets a new board. */
int mg_record_load(struct mg_board *board, struct mg_why *why)
{
	const char *damage;
	json_t *content;
	int ret = *board->path ? mg_state_load(board->path, FORMAT, &content, why) : -ENOENT;

	if (ret == -ENOENT) {
		mg_record_new(board);
		return 0;
	}
	if (ret)
		return ret;
	damage = unpack(board, content);
	json_decref(content);
	return damage ? mg_fail(why, -EBADMSG, MG_DAMAGED_STATE, board->path, damage) : 0;
}
