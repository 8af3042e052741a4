// SPDX-License-Identifier: MIT
/* mockgpu occupancy: how many blocks an SM holds, by the block scheduler's own rule. */
#include <ctype.h>
#include <strings.h>

#include "profile.h"

#define MAX_LIMIT (1u << 30)

/* Its option, its least and greatest value, and its help. */
#define NUMBERS(X)                                                                                \
	X(REGISTERS, "registers", 0, 255,                                                         \
	  "Registers of each thread; by default they set no limit")                               \
	X(SHARED, "shared", 0, MAX_LIMIT, "Bytes of shared memory of each block")                 \
	X(SM_THREADS, "sm-threads", MG_WARP_SIZE, MAX_LIMIT, "Threads that an SM holds")          \
	X(SM_BLOCKS, "sm-blocks", 1, MAX_LIMIT, "Blocks that an SM holds")                        \
	X(SM_REGISTERS, "sm-registers", 1, MAX_LIMIT, "Registers of an SM, as one pool")          \
	X(SM_SHARED, "sm-shared", 1, MAX_LIMIT, "Bytes of shared memory of an SM, none reserved") \
	X(LATENCY, "latency", 1, MAX_LIMIT, "Cycles that a warp waits; needs --work")             \
	X(WORK, "work", 1, MAX_LIMIT, "Cycles that a warp works between its waits")

#define NUMBER_ID(id, name, least, most, help) id,
enum {
	NUMBERS(NUMBER_ID) NR_NUMBERS
};

enum {
	OPTION_MODEL = 256,
	OPTION_BLOCK,
	OPTION_JSON,
	FIRST_NUMBER
};

#define NUMBER_OPTION(id, name, least, most, help) { name, FIRST_NUMBER + (id), "N", 0, help, 0 },
static const struct argp_option options[] = {
	NUMBERS(NUMBER_OPTION){ "model", OPTION_MODEL, "NAME", 0,
				"Gives the limits that no option does; h100 by default", 0 },
	{ "block", OPTION_BLOCK, "X[xY[xZ]]", 0, "A block's threads; by default several sizes", 0 },
	{ "json", OPTION_JSON, NULL, 0, "For scripts", 0 },
	{ 0 },
};

#define NUMBER_RANGE(id, name, least, most, help) { least, most },
static const struct {
	uint32_t least, most;
} ranges[NR_NUMBERS] = { NUMBERS(NUMBER_RANGE) };

struct question {
	struct mg_model model;
	struct mg_footprint sm;
	uint32_t numbers[NR_NUMBERS];
	uint32_t threads;
	bool json;
};

static bool read_number(char **text, uint32_t least, uint32_t most, uint32_t *number)
{
	unsigned long value;

	if (!isdigit((unsigned char)**text))
		return false;
	value = strtoul(*text, text, 10);
	*number = value;
	return value >= least && value <= most;
}

static uint32_t read_threads(char *text)
{
	uint32_t block[3] = { 1, 1, 1 };

	for (int i = 0; i < 3 && read_number(&text, 1, MG_MAX_BLOCK_THREADS, &block[i]); i++) {
		if (!*text)
			return mg_block_threads(block);
		if (!strchr("xX,", *text++))
			break;
	}
	return 0;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct question *question = state->input;
	int id = key - FIRST_NUMBER;
	char *rest = argument;

	if (id >= 0 && id < NR_NUMBERS) {
		if (!read_number(&rest, ranges[id].least, ranges[id].most,
				 &question->numbers[id]) ||
		    *rest)
			argp_error(state, "--%s takes a number from %u to %u, not '%s'",
				   options[id].name, ranges[id].least, ranges[id].most, argument);
		return 0;
	}
	switch (key) {
	case OPTION_MODEL:
		for (size_t i = 0; i < ARRAY_SIZE(mg_models); i++) {
			question->model = mg_models[i];
			if (!strcasecmp(argument, mg_models[i].id))
				return 0;
		}
		argp_error(state, "unknown model '%s': 'mockgpu models' lists them", argument);
		return 0;
	case OPTION_BLOCK:
		question->threads = read_threads(argument);
		if (!question->threads)
			argp_error(
				state,
				"a block is X, XxY or XxYxZ, with 1 to %u threads and Z at most %u, not '%s'",
				MG_MAX_BLOCK_THREADS, MG_MAX_BLOCK_Z, argument);
		return 0;
	case OPTION_JSON:
		question->json = true;
		return 0;
	case ARGP_KEY_END:
		if (!question->numbers[LATENCY] != !question->numbers[WORK])
			argp_error(state, "--latency and --work go together");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void settle_limits(struct question *question)
{
	const uint32_t *numbers = question->numbers;
	struct mg_model *model = &question->model;

	model->threads_per_sm = numbers[SM_THREADS] ?: model->threads_per_sm;
	model->blocks_per_sm = numbers[SM_BLOCKS] ?: model->blocks_per_sm;
	if (numbers[SM_SHARED]) {
		model->shared_per_sm = model->shared_per_block = numbers[SM_SHARED];
		model->shared_reserved = 0;
		model->shared_unit = 1;
	}
	if (numbers[SHARED] > model->shared_per_block)
		mg_die(MG_EXIT_USAGE, "a block has at most %u bytes of shared memory",
		       model->shared_per_block);
	question->sm = mg_sm_capacity(model);
	if (numbers[SM_REGISTERS])
		question->sm.of[MG_SM_REGISTERS] = numbers[SM_REGISTERS];
}

static json_t *answer(const struct question *question, uint32_t threads)
{
	struct mg_footprint block = mg_block_footprint(
		&question->model, threads, question->numbers[REGISTERS], question->numbers[SHARED]);
	uint32_t granted =
		mg_granted_registers(block.of[MG_SM_WARPS], question->numbers[REGISTERS]);
	uint32_t blocks, warps, by[MG_NR_SM_RESOURCES];
	json_t *blocks_by = json_object();
	enum mg_sm_resource limiter;

	/* Those given by hand are one pool, with no partitions. */
	if (question->numbers[SM_REGISTERS])
		block.of[MG_SM_REGISTERS] = block.of[MG_SM_WARPS] * MG_WARP_SIZE * granted;
	blocks = mg_blocks_that_fit(&question->sm, &block);
	warps = blocks * block.of[MG_SM_WARPS];
	limiter = find_limiter(&question->sm, &block, by);
	for (int i = 0; i < MG_NR_SM_RESOURCES; i++)
		json_object_set_new(blocks_by, resource_names[i],
				    block.of[i] ? json_integer(by[i]) : json_null());
	return mg_must(json_pack("{si si si si sf ss so}", "threads", threads, "registers",
				 min(granted, question->numbers[REGISTERS]), "blocks_per_sm",
				 blocks, "warps_per_sm", warps, "percent",
				 100 * ratio(warps, question->sm.of[MG_SM_WARPS]), "limiter",
				 resource_names[limiter], "blocks_by", blocks_by));
}

static void print_row(const struct question *question, const json_t *row)
{
	printf("%7lld %6lld %5lld %8.1f%% ", mg_number_of(row, "threads"),
	       mg_number_of(row, "blocks_per_sm"), mg_number_of(row, "warps_per_sm"),
	       json_real_value(json_object_get(row, "percent")));
	for (int i = 0; i < MG_NR_SM_RESOURCES; i++)
		if (!strcmp(mg_text_of(row, "limiter"), resource_names[i]))
			printf(" %s", resource_words[i]);
	if (mg_number_of(row, "registers") < question->numbers[REGISTERS])
		printf(", if it spills down to %lld registers", mg_number_of(row, "registers"));
	putchar('\n');
}

static void print_table(const struct question *question, json_t *rows, uint32_t to_hide)
{
	const uint32_t *sm = question->sm.of;

	printf("An SM holds %u blocks, %u warps, %u registers and %u bytes of shared memory.\n",
	       sm[MG_SM_BLOCKS], sm[MG_SM_WARPS], sm[MG_SM_REGISTERS], sm[MG_SM_SHARED]);
	puts("Threads Blocks Warps Occupancy  Limited by");
	for (size_t i = 0; i < json_array_size(rows); i++)
		print_row(question, json_array_get(rows, i));
	if (to_hide)
		printf("Hiding %u cycles of latency with %u of work takes %u warps a scheduler; an SM has %u schedulers.\n",
		       question->numbers[LATENCY], question->numbers[WORK], to_hide,
		       MG_SM_PARTITIONS);
}

static void print_json(const struct question *question, json_t *rows, uint32_t to_hide)
{
	json_t *sm = json_object(), *whole;

	for (int i = 0; i < MG_NR_SM_RESOURCES; i++)
		json_object_set_new(sm, resource_names[i], json_integer(question->sm.of[i]));
	whole = mg_must(json_pack("{ss si ss so sO so*}", "format", "mockgpu-occupancy", "version",
				  1, "model", question->model.id, "sm", sm, "blocks", rows,
				  "warps_to_hide", to_hide ? json_integer(to_hide) : NULL));
	json_dumpf(whole, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(7));
	putchar('\n');
	json_decref(whole);
}

int main(int argc, char **argv)
{
	static const struct argp argp = {
		options, parse_option,
		.doc = "Work out how many blocks an SM holds\vThe rule is the one that the block scheduler and the runtime's occupancy calls use."
	};
	struct question question = { mg_models[0] };
	uint32_t to_hide;
	json_t *rows;

	argv[0] = "mockgpu occupancy";
	argp_err_exit_status = MG_EXIT_USAGE;
	if (argp_parse(&argp, argc, argv, 0, NULL, &question))
		mg_die(MG_EXIT_REFUSED, "out of memory");
	settle_limits(&question);
	rows = json_array();
	for (uint32_t threads = question.threads ?: MG_WARP_SIZE;
	     threads <= (question.threads ?: MG_MAX_BLOCK_THREADS); threads *= 2)
		json_array_append_new(rows, answer(&question, threads));
	to_hide = warps_to_hide(question.numbers[LATENCY], question.numbers[WORK]);
	(question.json ? print_json : print_table)(&question, rows, to_hide);
	json_decref(rows);
	if (fflush(stdout) || ferror(stdout))
		mg_die(MG_EXIT_REFUSED, "cannot write the output: %m");
	return 0;
}
