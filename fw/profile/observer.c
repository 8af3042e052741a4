// SPDX-License-Identifier: MIT
/* The life of a profiled client, of each of its launches, and of their blocks. */
#include "fw/profile/profile.h"
#include "util/occupancy.h"

static void *open_client(const struct mg_model *model, uint64_t base, uint64_t size)
{
	struct client *client = malloc(sizeof(*client));

	if (client)
		*client = (struct client){ model, mg_architecture_of(model), .base = base,
					   .size = size };
	return client;
}

static void close_client(void *data)
{
	struct client *client = data;

	while (client->spares) {
		struct hierarchy *spare = client->spares;

		client->spares = spare->next_spare;
		mg_hierarchy_free(client, spare);
	}
	for (size_t i = 0; i < ARRAY_SIZE(client->patterns); i++)
		free(client->patterns[i]);
	free(client);
}

static bool begin_launch(struct mg_watch *watch)
{
	struct run *run = calloc(1, sizeof(*run));
	struct client *client = watch->client;

	if (!run)
		return false;
	run->client = client;
	run->probing = mg_watch_probing(watch);
	run->l1_size = client->arch->sram_kib * 1024 - watch->shared_per_sm;
	run->resident_blocks = max(watch->resident_blocks, 1u);
	run->hierarchy = mg_hierarchy_take(client, run->l1_size);
	if (!run->hierarchy) {
		free(run);
		return false;
	}
	watch->state = run;
	return true;
}

static void end_launch(struct mg_watch *watch, bool is_done)
{
	struct run *run = watch->state;

	mg_footprint_take(run->hierarchy, run->counts);
	mg_profile_report(watch, is_done);
	run->hierarchy->next_spare = run->client->spares;
	run->client->spares = run->hierarchy;
	for (size_t i = 0; i < ARRAY_SIZE(run->ledgers); i++)
		free(run->ledgers[i]);
	free(run);
}

static struct ledger *new_ledger(const struct run *run)
{
	const struct mg_probing *probing = run->probing;
	struct ledger *ledger =
		calloc(1, sizeof(*ledger) + probing->probes.count * sizeof(*ledger->accounts) +
				  probing->sources.count * sizeof(*ledger->lines) +
				  probing->nr_tallies * sizeof(*ledger->tallies) +
				  run->client->model->sms * sizeof(*ledger->sms));

	if (!ledger)
		return NULL;
	ledger->accounts = (void *)(ledger + 1);
	ledger->lines = (void *)(ledger->accounts + probing->probes.count);
	ledger->tallies = (void *)(ledger->lines + probing->sources.count);
	ledger->sms = (void *)(ledger->tallies + probing->nr_tallies);
	mg_accounts_open(run, ledger);
	return ledger;
}

static void start_block(const struct mg_turn *turn, struct run *run, struct visit *visit)
{
	struct mg_context *ctx = turn->block->ctx;
	uint32_t nr_warps = turn->block->kernel->nr_warps;

	*visit = (struct visit){ run, .sm = turn->index % run->client->model->sms };
	visit->l1 = mg_hierarchy_l1(run->hierarchy, visit->sm);
	/* Local memory lies above all other, and a block takes over that of one that has ended. */
	if (ctx->local_size)
		visit->local_line =
			run->client->size / MG_LINE_SIZE +
			turn->index % run->resident_blocks * nr_warps * (ctx->local_size / 4);
	memset(ctx->issue_slots, 0, nr_warps * sizeof(*ctx->issue_slots));
}

static bool enter(struct mg_turn *turn)
{
	struct run *run = turn->watch->state;
	struct pattern **patterns = &run->client->patterns[turn->worker];
	struct ledger **ledger = &run->ledgers[turn->worker];
	struct visit *visit = turn->block->notes ?: malloc(sizeof(*visit));

	turn->block->notes = visit;
	if (!*patterns)
		*patterns = calloc(NR_PATTERNS, sizeof(**patterns));
	if (!*ledger)
		*ledger = new_ledger(run);
	if (!visit || !*patterns || !*ledger)
		return false;
	if (turn->is_first)
		start_block(turn, run, visit);
	turn->on_texels = mg_profile_texels;
	visit->ledger = *ledger;
	visit->patterns = *patterns;
	turn->block->ctx->tallies = visit->ledger->tallies;
	return true;
}

static void leave(struct mg_turn *turn, enum mg_sm_result result)
{
	const struct mg_sm_block *block = turn->block;
	const struct visit *visit = block->notes;
	struct ledger *ledger = visit->ledger;

	if (result != MG_SM_DONE)
		return;
	ledger->sms[visit->sm].blocks++;
	ledger->idle_warps += __builtin_popcount(block->all & ~visit->busy_warps);
	for (uint32_t warp = 0; warp < block->kernel->nr_warps; warp++) {
		ledger->sms[visit->sm].issue_slots += block->ctx->issue_slots[warp];
		ledger->longest_warp = max(ledger->longest_warp, block->ctx->issue_slots[warp]);
	}
}

const struct mg_observer mg_profile_observer = {
	.open = open_client,
	.close = close_client,
	.begin = begin_launch,
	.end = end_launch,
	.enter = enter,
	.observe = mg_profile_observe,
	.leave = leave,
};
