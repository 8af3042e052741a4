// SPDX-License-Identifier: MIT
/*
 * Data-parallel training of a logistic regression on every GPU of a Slurm job: one task on each
 * node, a gradient summed over TCP, and a checkpoint from which a requeued job goes on.
 *
 * usage: train STEPS [STEP-MS]
 *
 * The batch is cut into shards, whose gradients are added as integers. The result is therefore the
 * same to the bit on any number of GPUs, and however often the job was interrupted.
 */
#include <chrono>
#include <cinttypes>
#include <cstring>
#include <thread>

#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "example.h"

enum {
	FEATURES = 32,
	SHARD_SAMPLES = 64,
	SHARDS = 256,
	CHECKPOINT_STEPS = 10,
	PATIENCE_SECONDS = 120, /* for one step: a hung kernel or peer ends the task */
	EXIT_USAGE = 2,
};

static const float FIXED_ONE = 1 << 16, LEARNING_RATE = 2;

struct model {
	uint32_t step;
	float weights[FEATURES];
};

/* A gradient, and last the number of samples that were classed rightly. */
template <class T> struct sums {
	T of[FEATURES + 1];
};

static __device__ float feature(uint32_t sample, uint32_t index)
{
	uint32_t x = (sample * FEATURES + index) * 0x9e3779b1u;

	x = (x ^ x >> 15) * 0x85ebca6bu;
	x = (x ^ x >> 13) * 0xc2b2ae35u;
	return (float)(x >> 16) / 32768 - 1;
}

/* A block takes a shard: first a thread for each sample, then one for each feature. */
static __global__ void learn(const model *now, uint32_t first_shard, sums<int> *results)
{
	uint32_t first = (now->step * SHARDS + first_shard + blockIdx.x) * SHARD_SAMPLES;
	uint32_t me = threadIdx.x;
	__shared__ float errors[SHARD_SAMPLES];
	float guess = 0, truth = 0, sum = 0;

	for (uint32_t i = 0; i < FEATURES; i++) {
		guess += now->weights[i] * feature(first + me, i);
		truth += ((float)(i % 5) - 2) * feature(first + me, i);
	}
	errors[me] = 1 / (1 + expf(-guess)) - (truth > 0);
	__syncthreads();
	if (me > FEATURES)
		return;
	for (uint32_t i = 0; i < SHARD_SAMPLES; i++)
		sum += me < FEATURES ? errors[i] * feature(first + i, me) : fabsf(errors[i]) < 0.5f;
	results[blockIdx.x].of[me] = (int)(sum * FIXED_ONE);
}

[[noreturn]] static void fail(const char *what)
{
	perror(what);
	exit(EXIT_FAILURE);
}

static int setting(const char *name, int otherwise)
{
	return getenv(name) ? atoi(getenv(name)) : otherwise;
}

struct worker {
	int device;
	uint32_t first, count; /* its shards */
	model *now;
	sums<int> *results;
};

static std::vector<worker> hire(int rank, int ranks)
{
	uint32_t first = SHARDS * rank / ranks, count = SHARDS * (rank + 1) / ranks - first;
	std::vector<worker> workers;
	int devices;

	CHECK(cudaGetDeviceCount(&devices));
	for (int device = 0; device < devices; device++) {
		worker w = { device, first + count * device / devices };

		w.count = first + count * (device + 1) / devices - w.first;
		if (!w.count)
			continue;
		CHECK(cudaSetDevice(device));
		CHECK(cudaMalloc(&w.now, sizeof(model)));
		CHECK(cudaMalloc(&w.results, 2 * w.count * sizeof(*w.results)));
		workers.push_back(w);
	}
	return workers;
}

/* Everything is computed twice, so that a GPU that is silently wrong spoils no checkpoint. */
static sums<int64_t> compute(const std::vector<worker> &workers, const model &now)
{
	sums<int64_t> total = {};

	for (const worker &w : workers) {
		std::vector<sums<int>> got(2 * w.count);

		CHECK(cudaSetDevice(w.device));
		CHECK(cudaMemcpy(w.now, &now, sizeof(now), cudaMemcpyHostToDevice));
		learn<<<w.count, SHARD_SAMPLES>>>(w.now, w.first, w.results);
		learn<<<w.count, SHARD_SAMPLES>>>(w.now, w.first, w.results + w.count);
		CHECK(cudaGetLastError());
		CHECK(cudaMemcpy(got.data(), w.results, got.size() * sizeof(got[0]),
				 cudaMemcpyDeviceToHost));
		if (memcmp(&got[0], &got[w.count], w.count * sizeof(got[0])) != 0) {
			fprintf(stderr, "GPU %d gave two answers to one question\n", w.device);
			exit(EXIT_FAILURE);
		}
		for (uint32_t shard = 0; shard < w.count; shard++)
			for (int i = 0; i <= FEATURES; i++)
				total.of[i] += got[shard].of[i];
	}
	return total;
}

/* Rank 0 has a link to each other rank, and they have one to it. */
static std::vector<int> meet(int rank, int ranks)
{
	addrinfo wanted = { rank ? 0 : AI_PASSIVE, AF_INET, SOCK_STREAM }, *master;
	std::vector<int> links;
	int on = 1, fd = -1;

	if (ranks == 1)
		return links;
	if (getaddrinfo(getenv("MASTER_ADDR"), getenv("MASTER_PORT"), &wanted, &master))
		fail("MASTER_ADDR and MASTER_PORT");
	for (;; usleep(50000)) {
		fd = socket(AF_INET, SOCK_STREAM, 0);
		setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
		setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
		if (!rank)
			break;
		if (!connect(fd, master->ai_addr, master->ai_addrlen))
			return { fd };
		close(fd);
	}
	if (bind(fd, master->ai_addr, master->ai_addrlen) || listen(fd, ranks))
		fail("listen");
	while ((int)links.size() < ranks - 1)
		links.push_back(accept(fd, NULL, NULL));
	return links;
}

template <class T> static void exchange(int link, bool sends, T *message)
{
	if ((sends ? send(link, message, sizeof(T), MSG_NOSIGNAL) :
		     recv(link, message, sizeof(T), MSG_WAITALL)) == sizeof(T))
		return;
	fprintf(stderr, "Another task has gone\n");
	exit(EXIT_FAILURE);
}

static model load_checkpoint()
{
	FILE *in = fopen("checkpoint", "r");
	model now = {};

	if (!in)
		return now;
	bool is_whole = fscanf(in, "step %" SCNu32, &now.step) == 1;

	for (float &weight : now.weights)
		is_whole &= fscanf(in, "%a", &weight) == 1;
	fclose(in);
	if (!is_whole) {
		fprintf(stderr, "The checkpoint is damaged\n");
		exit(EXIT_USAGE);
	}
	return now;
}

/* Replaced whole, so that a task that is killed meanwhile leaves the last one. */
static void save_checkpoint(const model &now)
{
	FILE *out = fopen("checkpoint.new", "w");

	if (!out)
		fail("checkpoint.new");
	fprintf(out, "step %" PRIu32 "\n", now.step);
	for (float weight : now.weights)
		fprintf(out, "%a\n", weight);
	if (fclose(out) || rename("checkpoint.new", "checkpoint"))
		fail("checkpoint");
}

/* Returns the share of the batch that the model had right. */
static double update(model &now, sums<int64_t> total, const std::vector<int> &links)
{
	const double scale = 1.0 / FIXED_ONE / (SHARDS * SHARD_SAMPLES);
	sums<int64_t> part;

	for (int link : links) {
		exchange(link, false, &part);
		for (int i = 0; i <= FEATURES; i++)
			total.of[i] += part.of[i];
	}
	for (int i = 0; i < FEATURES; i++)
		now.weights[i] -= LEARNING_RATE * (float)(total.of[i] * scale);
	now.step++;
	return total.of[FEATURES] * scale;
}

static void print_result(const model &now)
{
	uint64_t digest = 0xcbf29ce484222325;

	for (size_t i = 0; i < sizeof(now); i++)
		digest = (digest ^ ((const uint8_t *)&now)[i]) * 0x100000001b3;
	printf("Result after %" PRIu32 " steps: %016" PRIx64 "\n", now.step, digest);
}

int main(int argc, char **argv)
{
	int rank = setting("SLURM_PROCID", 0), ranks = setting("SLURM_NTASKS", 1);
	int steps = argc > 1 ? atoi(argv[1]) : 0;
	std::chrono::milliseconds pace(argc > 2 ? atoi(argv[2]) : 0);

	if (steps <= 0 || argc > 3) {
		fprintf(stderr, "usage: train STEPS [STEP-MS]\n");
		return EXIT_USAGE;
	}
	setlinebuf(stdout);
	alarm(PATIENCE_SECONDS);
	std::vector<worker> workers = hire(rank, ranks);
	std::vector<int> links = meet(rank, ranks);
	model now = rank ? model() : load_checkpoint();

	if (!rank)
		printf("Starting at step %" PRIu32 ", in %d task(s)\n", now.step, ranks);
	for (;;) {
		auto due = std::chrono::steady_clock::now() + pace;

		alarm(PATIENCE_SECONDS);
		for (int link : links)
			exchange(link, !rank, &now);
		if (now.step >= (uint32_t)steps)
			break;
		sums<int64_t> total = compute(workers, now);

		if (rank) {
			exchange(links[0], true, &total);
			continue;
		}
		double accuracy = update(now, total, links);

		std::this_thread::sleep_until(due);
		if (now.step % CHECKPOINT_STEPS && now.step < (uint32_t)steps)
			continue;
		save_checkpoint(now);
		printf("Step %" PRIu32 ": %.1f%% right\n", now.step, 100 * accuracy);
	}
	if (!rank)
		print_result(now);
	return 0;
}
