/* SPDX-License-Identifier: MIT */
/* Circular lists with the kernel's interface. */
#ifndef MG_UTIL_LIST_H
#define MG_UTIL_LIST_H

#include "util/util.h"

struct list_head {
	struct list_head *next, *prev;
};

#define LIST_HEAD_INIT(name) { &(name), &(name) }

static inline void INIT_LIST_HEAD(struct list_head *head)
{
	head->next = head;
	head->prev = head;
}

static inline bool list_empty(const struct list_head *head)
{
	return head->next == head;
}

static inline void list_add(struct list_head *entry, struct list_head *after)
{
	entry->next = after->next;
	entry->prev = after;
	after->next->prev = entry;
	after->next = entry;
}

static inline void list_add_tail(struct list_head *entry, struct list_head *head)
{
	list_add(entry, head->prev);
}

#ifdef __clang_analyzer__
/* The analyzer cannot tell that unlinking an entry changes the head, and sees uses after free. */
void list_del(struct list_head *entry);
#else
static inline void list_del(struct list_head *entry)
{
	entry->prev->next = entry->next;
	entry->next->prev = entry->prev;
}
#endif

static inline void list_del_init(struct list_head *entry)
{
	list_del(entry);
	INIT_LIST_HEAD(entry);
}

static inline void list_move_tail(struct list_head *entry, struct list_head *head)
{
	list_del(entry);
	list_add_tail(entry, head);
}

#define list_entry(node, type, member) container_of(node, type, member)
#define list_first_entry(head, type, member) list_entry((head)->next, type, member)
#define list_first_entry_or_null(head, type, member) \
	(list_empty(head) ? NULL : list_first_entry(head, type, member))

/* The head is no entry, so its "container" is computed as a number and never aligned or read. */
#define list_walk(node, pos, member) \
	((__typeof__(pos))((uintptr_t)(node) - offsetof(__typeof__(*(pos)), member)))
#define list_is_at_head(pos, head, member) \
	((uintptr_t)(pos) + offsetof(__typeof__(*(pos)), member) == (uintptr_t)(head))

#define list_for_each_entry(pos, head, member)                                                  \
	for ((pos) = list_walk((head)->next, pos, member); !list_is_at_head(pos, head, member); \
	     (pos) = list_walk((pos)->member.next, pos, member))
#define list_for_each_entry_safe(pos, following, head, member)                 \
	for ((pos) = list_walk((head)->next, pos, member);                     \
	     !list_is_at_head(pos, head, member) &&                            \
	     ((following) = list_walk((pos)->member.next, pos, member), true); \
	     (pos) = (following))

#endif
