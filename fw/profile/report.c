// SPDX-License-Identifier: MIT
/* Adds up a launch's ledgers, and lays the result out as uapi/profile.h says. */
#include "fw/profile/profile.h"

static void add_words(uint64_t *sum, const uint64_t *more, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sum[i] += more[i];
}

static void add_ledger(const struct run *run, struct ledger *sum, struct ledger *more)
{
	const struct mg_fork *forks = MG_PROBING_LIST(run->probing, forks);

	for (uint32_t i = 0; i < run->probing->forks.count; i++) {
		union mg_tally *one = &sum->tallies[forks[i].tally];
		union mg_tally *other = &more->tallies[forks[i].tally];

		one->example = max(one->example, other->example);
		other->example = 0;
	}
	for (uint32_t i = 0; i < run->probing->nr_tallies; i++) {
		sum->tallies[i].runs += more->tallies[i].runs;
		sum->tallies[i].lanes += more->tallies[i].lanes;
	}
	for (uint32_t i = 0; i < run->probing->sources.count; i++)
		add_words(sum->lines[i], more->lines[i], MG_NR_COUNTERS);
	for (uint32_t i = 0; i < run->client->model->sms; i++) {
		sum->sms[i].blocks += more->sms[i].blocks;
		sum->sms[i].issue_slots += more->sms[i].issue_slots;
	}
	add_words(sum->atomic_turns, more->atomic_turns, NR_ATOMIC_BUCKETS);
	sum->idle_warps += more->idle_warps;
	sum->longest_warp = max(sum->longest_warp, more->longest_warp);
}

static void apply_tallies(const struct mg_probing *probing, struct ledger *ledger)
{
	const struct mg_charge *charge = MG_PROBING_LIST(probing, charges);
	const struct mg_fork *fork = MG_PROBING_LIST(probing, forks);

	for (uint32_t i = 0; i < probing->charges.count; i++, charge++) {
		const union mg_tally *tally = &ledger->tallies[charge->tally];

		ledger->lines[charge->source][charge->counter] +=
			charge->amount * (charge->per_lane ? tally->lanes : tally->runs);
	}
	for (uint32_t i = 0; i < probing->forks.count; i++, fork++)
		ledger->lines[fork->source][fork->kind == MG_FORK_BRANCH ?
						    MG_COUNT_divergent_branches :
						    MG_COUNT_divergent_predicates] +=
			ledger->tallies[fork->tally].splits;
}

static void describe_launch(struct mg_profile *profile, const struct mg_watch *watch)
{
	const struct run *run = watch->state;

	*profile = (struct mg_profile){
		.report.kind = MG_REPORT_PROFILE,
		.stream = watch->stream,
		.static_shared = watch->desc->shared_size,
		.dynamic_shared = watch->launch->dynamic_shared,
		.shared_per_sm = watch->shared_per_sm,
		.l1_size = run->l1_size,
		.local_size = watch->desc->local_size,
		.registers = watch->desc->registers,
		.spilled = run->probing->spilled,
		.from_cubin = run->probing->from_cubin,
	};
	memcpy(profile->grid, watch->launch->grid, sizeof(profile->grid));
	memcpy(profile->block, watch->launch->kernel->block, sizeof(profile->block));
}

static void list_counts(struct mg_profile *profile, const struct run *run,
			const struct ledger *ledger)
{
	const struct mg_fork *fork = MG_PROBING_LIST(run->probing, forks);

	for (uint32_t sm = 0; sm < run->client->model->sms; sm++) {
		mg_profile_sms(profile)[sm] = ledger->sms[sm];
		profile->nr_sms = ledger->sms[sm].blocks ? sm + 1 : profile->nr_sms;
	}
	for (uint32_t source = 0; source < run->probing->sources.count; source++)
		for (uint32_t counter = 0; counter < MG_NR_COUNTERS; counter++)
			if (ledger->lines[source][counter])
				mg_profile_counts(profile)[profile->nr_counts++] =
					(struct mg_profile_count){ source, counter,
								   ledger->lines[source][counter] };
	for (uint32_t i = 0; i < run->probing->forks.count; i++, fork++) {
		const union mg_tally *tally = &ledger->tallies[fork->tally];
		uint32_t ayes = tally->example, lanes = tally->example >> 32;

		if (tally->splits)
			mg_profile_forks(profile)[profile->nr_forks++] =
				(struct mg_profile_fork){ fork->source,
							  fork->kind,
							  ledger->tallies[fork->stretch].runs,
							  tally->splits,
							  { ayes, lanes ^ ayes } };
	}
	for (int i = 0; i < NR_ATOMIC_BUCKETS; i++)
		profile->hottest_atomic =
			max((uint64_t)profile->hottest_atomic, ledger->atomic_turns[i]);
	profile->idle_warps = ledger->idle_warps;
	profile->longest_warp = ledger->longest_warp;
}

static void list_names(struct mg_profile *profile, const struct mg_probing *probing)
{
	profile->nr_sources = probing->sources.count;
	profile->names_size = ALIGN(probing->names.count, 8);
	memcpy(mg_profile_sources(profile), MG_PROBING_LIST(probing, sources),
	       profile->nr_sources * sizeof(struct mg_source));
	memset(mg_profile_names(profile), 0, profile->names_size);
	memcpy(mg_profile_names(profile), MG_PROBING_LIST(probing, names), probing->names.count);
	profile->report.size = mg_profile_names(profile) + profile->names_size - (char *)profile;
}

static size_t most_bytes(const struct run *run)
{
	const struct mg_probing *probing = run->probing;

	return sizeof(struct mg_profile) + run->client->model->sms * sizeof(struct mg_profile_sm) +
	       probing->sources.count * (MG_NR_COUNTERS * sizeof(struct mg_profile_count) +
					 sizeof(struct mg_source)) +
	       probing->forks.count * sizeof(struct mg_profile_fork) +
	       ALIGN(probing->names.count, 8);
}

void mg_profile_report(struct mg_watch *watch, bool is_done)
{
	const struct run *run = watch->state;
	struct mg_profile *profile;
	struct ledger *sum = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(run->ledgers); i++) {
		if (!run->ledgers[i])
			continue;
		mg_accounts_close(run, run->ledgers[i]);
		if (sum)
			add_ledger(run, sum, run->ledgers[i]);
		sum = sum ?: run->ledgers[i];
	}
	if (!sum)
		return;
	profile = malloc(most_bytes(run));
	if (!profile) {
		watch->post(watch, NULL);
		return;
	}
	add_words(sum->lines[0], run->counts, MG_NR_COUNTERS);
	apply_tallies(run->probing, sum);
	describe_launch(profile, watch);
	profile->trapped = !is_done;
	list_counts(profile, run, sum);
	list_names(profile, run->probing);
	watch->post(watch, &profile->report);
	free(profile);
}
