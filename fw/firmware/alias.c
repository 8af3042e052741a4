// SPDX-License-Identifier: MIT
/* Aliases: addresses outside a channel's space that its kernels may use for a range inside it. */
#include <stdlib.h>

#include "firmware.h"

#define MAX_ALIASES 16384

struct mg_alias {
	struct mg_alias *next;
	struct mg_sm_alias range;
};

/* Guards every channel's list. Nests inside the firmware's lock. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

static enum mg_trap_kind change(struct mg_channel *channel, const struct mg_cmd_alias *cmd)
{
	struct mg_alias **link = &channel->aliases, *alias;
	unsigned int count = 0;

	for (; *link && (*link)->range.start != cmd->start; count++)
		link = &(*link)->next;
	alias = *link;
	if (alias) {
		*link = alias->next;
		free(alias);
		__atomic_add_fetch(&channel->generation, 1, __ATOMIC_SEQ_CST);
	}
	if (!cmd->size)
		return MG_TRAP_NONE;
	alias = count < MAX_ALIASES ? malloc(sizeof(*alias)) : NULL;
	if (!alias)
		return MG_TRAP_NO_MEMORY;
	*alias = (struct mg_alias){ channel->aliases, { cmd->start, cmd->size, cmd->target } };
	channel->aliases = alias;
	return MG_TRAP_NONE;
}

void mg_alias_change_locked(struct mg_stream *stream)
{
	const struct mg_cmd_alias *cmd = &mg_first_job(stream)->cmd.alias;
	enum mg_trap_kind problem = MG_TRAP_BAD_COMMAND;

	if ((cmd->start | cmd->size | cmd->target) % MG_ALIAS_ALIGN == 0) {
		pthread_rwlock_wrlock(&lock);
		problem = change(stream->channel, cmd);
		pthread_rwlock_unlock(&lock);
	}
	if (problem)
		mg_stream_trap_locked(stream, problem);
	else
		mg_stream_finish_locked(stream);
}

bool mg_alias_find(struct mg_sm_memory *memory, uint64_t address, struct mg_sm_alias *range)
{
	const struct mg_alias *alias;

	pthread_rwlock_rdlock(&lock);
	alias = container_of(memory, struct mg_access, memory)->channel->aliases;
	while (alias && address - alias->range.start >= alias->range.size)
		alias = alias->next;
	if (alias)
		*range = alias->range;
	pthread_rwlock_unlock(&lock);
	return alias;
}

/* Nothing else is using the channel. */
void mg_aliases_free(struct mg_channel *channel)
{
	while (channel->aliases) {
		struct mg_alias *alias = channel->aliases;

		channel->aliases = alias->next;
		free(alias);
	}
}
