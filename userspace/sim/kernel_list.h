// Circular lists with the kernel's interface, as far as the driver's core uses it.
#ifndef ECCP_KERNEL_LIST_H
#define ECCP_KERNEL_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct list_head {
    struct list_head* next;
    struct list_head* prev;
};

// NOLINTBEGIN(bugprone-macro-parentheses): these take types and members.
#define LIST_HEAD(name) struct list_head name = {&(name), &(name)}
#define list_entry(node, type, member) ((type*)((char*)(node) - offsetof(type, member)))
#define list_first_entry(list, type, member) list_entry((list)->next, type, member)
#define list_first_entry_or_null(list, type, member) \
    (list_empty(list) ? NULL : list_first_entry(list, type, member))
#define list_for_each_entry(entry, list, member)                                      \
    for (struct list_head* at_ = (list)->next;                                        \
         at_ != (list) && ((entry) = list_entry(at_, __typeof__(*(entry)), member));  \
         at_ = at_->next)
// NOLINTEND(bugprone-macro-parentheses)

static inline void list_link(struct list_head* earlier, struct list_head* later) {
    earlier->next = later;
    later->prev = earlier;
}

static inline void INIT_LIST_HEAD(struct list_head* list) { list_link(list, list); }
static inline bool list_empty(const struct list_head* list) { return list->next == list; }
static inline void list_del(struct list_head* node) { list_link(node->prev, node->next); }

static inline void list_del_init(struct list_head* node) {
    list_del(node);
    INIT_LIST_HEAD(node);
}

static inline void list_add(struct list_head* node, struct list_head* after) {
    list_link(node, after->next);
    list_link(after, node);
}

static inline void list_add_tail(struct list_head* node, struct list_head* list) {
    list_link(list->prev, node);
    list_link(node, list);
}

static inline void list_move_tail(struct list_head* node, struct list_head* list) {
    list_del(node);
    list_add_tail(node, list);
}

static inline void list_splice_tail_init(struct list_head* from, struct list_head* to) {
    if (list_empty(from)) return;
    list_link(to->prev, from->next);
    list_link(from->prev, to);
    INIT_LIST_HEAD(from);
}

#endif
