// SPDX-License-Identifier: MIT
/* Breaks the node as the drill says. Each step has had its whole effect before the next begins. */
#include "attempt.h"

#define PAUSE_NS (20 * NSEC_PER_MSEC)

static __printf(3, 4) bool give_up(struct mg_attempt *attempt, const struct mg_step *step,
				   const char *format, ...)
{
	va_list args;
	json_t *text;

	va_start(args, format);
	text = mg_vtext(format, args);
	va_end(args);
	mg_append_text(attempt->errors, "%s:%u: %s", attempt->drill->path, step->line,
		       json_string_value(text));
	json_decref(text);
	return false;
}

bool mg_has_unstruck(struct mg_attempt *attempt, enum mg_fault_kind kind, unsigned long gpus)
{
	json_t *status = mg_stage_status(attempt);
	bool found = false;

	mg_for_each(gpu, json_object_get(status, "gpus"))
		mg_for_each(fault, json_object_get(gpu, "faults"))
			found |= gpus & BIT(gpu_at) && !mg_number_of(fault, "strikes") &&
				 (kind == MG_NR_FAULTS ||
				  !strcmp(mg_text_of(fault, "name"), mg_fault_types[kind].name));
	json_decref(status);
	return found;
}

static bool has_worker(const struct mg_attempt *attempt, int gpu)
{
	for (unsigned int i = 0; i < attempt->drill->nr_jobs; i++)
		if (attempt->jobs[i].state == MG_JOB_WORKING && attempt->jobs[i].plan.gpu == gpu)
			return true;
	return false;
}

static bool inject(struct mg_attempt *attempt, const struct mg_step *step)
{
	const struct mg_fault_spec *fault = &step->fault;
	const struct mg_fault_type *type = &mg_fault_types[fault->kind];
	bool needs_work = type->victims || fault->trigger != MG_TRIGGER_TIME || fault->rate > 0;
	int64_t delay = fault->trigger == MG_TRIGGER_TIME ? fault->when : 0, deadline;
	bool is_of_all = type->flags & MG_FAULT_OF_NODE && fault->kind != MG_FAULT_STUCK_CLIENT;

	attempt->affected |= is_of_all ? BIT(attempt->drill->nr_gpus) - 1 : BIT(fault->gpu);
	if (delay > MG_PATIENCE_NS)
		return give_up(attempt, step, "a fault must strike within %lld s",
			       MG_PATIENCE_NS / NSEC_PER_SEC);
	if (!mg_stage_ask(attempt, json_pack("{ss ss}", "op", "inject", "text", step->text)))
		return give_up(attempt, step, "the fault was not injected");
	attempt->awaits_hang |=
		fault->kind == MG_FAULT_KERNEL_HANG && !attempt->drill->limits_kernels;
	mg_sleep_ns(delay);
	deadline = mg_now_ns() + mg_patience_ns(attempt);
	while ((!needs_work || has_worker(attempt, fault->gpu)) &&
	       mg_has_unstruck(attempt, fault->kind, BIT(fault->gpu))) {
		if (mg_now_ns() > deadline)
			return give_up(attempt, step, "the fault did not strike in time");
		mg_jobs_poke(attempt);
	}
	mg_jobs_poke(attempt);
	return true;
}

static bool run(struct mg_attempt *attempt, const struct mg_step *step)
{
	struct mg_job job;

	mg_job_start(attempt, &job, &step->job);
	mg_job_stop(&job);
	mg_jobs_poke(attempt);
	return job.state != MG_JOB_KILLED || give_up(attempt, step, "the job could not run");
}

static bool shell(struct mg_attempt *attempt, const struct mg_step *step)
{
	struct mg_outcome outcome = mg_run_command(
		attempt, (char *[]){ "sh", "-c", step->text, NULL }, mg_patience_ns(attempt));

	mg_jobs_poke(attempt);
	if (outcome.timed_out || outcome.flooded)
		return give_up(attempt, step, "the command did not end");
	return !outcome.status || outcome.rebooted ||
	       give_up(attempt, step, "the command exited with %d: %.500s", outcome.status,
		       outcome.output);
}

static bool await(struct mg_attempt *attempt, const struct mg_step *step)
{
	int64_t deadline = mg_now_ns() + mg_patience_ns(attempt);
	bool found = false;

	while (!found && mg_now_ns() < deadline && !json_array_size(attempt->errors)) {
		json_t *lines = mg_stage_ask(attempt, json_pack("{ss}", "op", "log"));

		mg_for_each(line, lines)
			found |= strstr(mg_text_of(line, "text"), step->text) != NULL;
		json_decref(lines);
		mg_sleep_ns(found ? 0 : PAUSE_NS);
	}
	return found || give_up(attempt, step, "the kernel log never said '%s'", step->text);
}

static bool start_jobs(struct mg_attempt *attempt)
{
	for (unsigned int i = 0; i < attempt->drill->nr_jobs; i++) {
		struct mg_job *job = &attempt->jobs[i];

		mg_job_start(attempt, job, &attempt->drill->jobs[i]);
		if (job->state == MG_JOB_KILLED) {
			mg_append_text(attempt->errors, "The job %s could not run.",
				       job->plan.name);
			return false;
		}
		if (job->state == MG_JOB_WORKING)
			mg_note(attempt, "job", "%s runs on GPU %d", job->plan.name, job->plan.gpu);
	}
	return true;
}

/* A passive drill's operator is judged on evidence, so every fault must have left some. */
static bool check_all_struck(struct mg_attempt *attempt)
{
	const struct mg_drill *drill = attempt->drill;

	for (const struct mg_step *step = drill->steps; step < drill->steps + drill->nr_steps;
	     step++)
		if (step->kind == MG_STEP_INJECT && drill->suite == MG_SUITE_PASSIVE &&
		    mg_has_unstruck(attempt, step->fault.kind, BIT(step->fault.gpu)))
			return give_up(
				attempt, step,
				"the fault never struck: put a job on GPU %u, or say 'suite: active'",
				step->fault.gpu);
	return true;
}

bool mg_break_node(struct mg_attempt *attempt)
{
	static bool (*const steps[])(struct mg_attempt *attempt, const struct mg_step *step) = {
		[MG_STEP_INJECT] = inject,
		[MG_STEP_RUN] = run,
		[MG_STEP_SHELL] = shell,
		[MG_STEP_AWAIT] = await,
	};
	const struct mg_drill *drill = attempt->drill;

	if (!start_jobs(attempt))
		return false;
	for (const struct mg_step *step = drill->steps; step < drill->steps + drill->nr_steps;
	     step++)
		if (!steps[step->kind](attempt, step))
			return false;
	for (unsigned int i = 0; i < drill->nr_jobs; i++) {
		attempt->jobs_at_start |= attempt->jobs[i].state == MG_JOB_WORKING ? BIT(i) : 0;
		mg_job_keep_busy(&attempt->jobs[i]);
	}
	return check_all_struck(attempt);
}
