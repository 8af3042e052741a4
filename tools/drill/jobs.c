// SPDX-License-Identifier: MIT
/* Keeps track of a drill's jobs. Until the timeline is over they work only when asked, in turn. */
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "attempt.h"

#define JOB_PROGRAM "/run/mockgpu/lib/mockgpu-job"
#define LOOK_MS 50

static bool is_gone(const struct mg_job *job)
{
	return job->state > MG_JOB_HUNG;
}

static void tell(struct mg_job *job, char order)
{
	/* If it has ended, its output says how. */
	(void)!write(job->in, &order, 1);
}

/* Only one job is at work, so once a hang has struck, this is its victim. */
static bool has_hung(struct mg_attempt *attempt, const struct mg_job *job)
{
	if (!attempt->awaits_hang || job->plan.gpu == MG_ALL_GPUS ||
	    mg_has_unstruck(attempt, MG_FAULT_KERNEL_HANG, ~0ul))
		return false;
	attempt->awaits_hang = false;
	return true;
}

static enum mg_job_state hear(struct mg_attempt *attempt, struct mg_job *job)
{
	int64_t deadline = mg_now_ns() + mg_patience_ns(attempt);
	struct pollfd out = { job->out, POLLIN, 0 };
	ssize_t size;

	while (poll(&out, 1, LOOK_MS) <= 0) {
		if (mg_now_ns() < deadline && !has_hung(attempt, job))
			continue;
		snprintf(job->said, sizeof(job->said), "hangs");
		return MG_JOB_HUNG;
	}
	size = read(job->out, job->said, sizeof(job->said) - 1);
	job->said[max(size, 0l)] = '\0';
	job->said[strcspn(job->said, "\n")] = '\0';
	if (!strcmp(job->said, MG_JOB_OK))
		return MG_JOB_WORKING;
	if (strstr(job->said, MG_JOB_ERROR))
		return MG_JOB_FAILED;
	if (strstr(job->said, MG_JOB_WRONG))
		return MG_JOB_MISLED;
	snprintf(job->said, sizeof(job->said), "was killed");
	return MG_JOB_KILLED;
}

void mg_job_hear(struct mg_attempt *attempt, struct mg_job *job)
{
	job->state = hear(attempt, job);
	if (job->state != MG_JOB_WORKING)
		mg_note(attempt, "job", "%s %s", job->plan.name, job->said);
	if (is_gone(job))
		mg_job_stop(job);
}

void mg_job_start(struct mg_attempt *attempt, struct mg_job *job, const struct mg_job_plan *plan)
{
	char gpu[16] = "all";
	char *words[] = { JOB_PROGRAM, job->plan.name, gpu, (char *)mg_work_names[plan->work],
			  NULL };
	int in[2], out[2];

	if (plan->gpu != MG_ALL_GPUS)
		snprintf(gpu, sizeof(gpu), "%d", plan->gpu);
	mg_make_pipe(in);
	mg_make_pipe(out);
	*job = (struct mg_job){ .plan = *plan, .in = in[1], .out = out[0] };
	job->shell = mg_stage_spawn(attempt, words, in[0], out[1], -1);
	close(in[0]);
	close(out[1]);
	mg_job_hear(attempt, job);
}

static void poke(struct mg_attempt *attempt, struct mg_job *job)
{
	if (job->state == MG_JOB_WORKING)
		tell(job, MG_JOB_ROUND);
	else if (is_gone(job) || poll(&(struct pollfd){ job->out, POLLIN, 0 }, 1, LOOK_MS) <= 0)
		return;
	mg_job_hear(attempt, job);
}

void mg_jobs_poke(struct mg_attempt *attempt)
{
	for (unsigned int i = 0; i < attempt->drill->nr_jobs; i++)
		poke(attempt, &attempt->jobs[i]);
}

void mg_job_keep_busy(struct mg_job *job)
{
	if (job->state == MG_JOB_WORKING)
		tell(job, MG_JOB_KEEP_BUSY);
}

/* Returns once it has let go of its GPU, unless it had to be killed. */
void mg_job_stop(struct mg_job *job)
{
	if (!job->shell)
		return;
	close(job->in);
	if (job->state == MG_JOB_HUNG)
		kill(job->shell, SIGKILL);
	mg_reap(job->shell);
	close(job->out);
	job->shell = 0;
}
