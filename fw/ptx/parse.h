/* SPDX-License-Identifier: MIT */
/* The state that the lexer, the parser of declarations and that of instructions share. */
#ifndef MG_PTX_PARSE_H
#define MG_PTX_PARSE_H

#include "fw/ptx/ptx.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NAME,
	TOKEN_DOTTED, /* a directive, type or modifier, with its dot */
	TOKEN_INTEGER,
	TOKEN_SINGLE, /* @value holds a float's bits */
	TOKEN_DOUBLE,
	TOKEN_STRING,
	TOKEN_MARK,
};

struct token {
	enum token_kind kind;
	struct name name;
	struct place at;
	uint64_t value;
};

struct scope {
	uint32_t id;
	uint32_t depth;
	struct scope *outer;
};

/* A branch whose label may be yet to come. */
struct label_use {
	uint32_t insn;
	struct name name;
	struct scope *scope;
};

struct parser {
	const char *next;
	struct place at;
	struct token token;
	struct module *module;
	struct scope *scope;
	uint32_t nr_scopes;
	uint32_t depth; /* of the expression or initialiser */
	struct function *function;
	struct name mnemonic; /* of the instruction being read */
	bool is_expanding; /* the text is the compiler's own */
	uint32_t carry; /* the register of the carry flag, plus one */
	ARRAY(struct label_use) label_uses;
};

/* lex.c */
void advance(struct parser *p);
bool looking_at(const struct parser *p, const char *text);
bool accept(struct parser *p, const char *text);
void expect(struct parser *p, const char *text);
_Noreturn void unexpected(const struct parser *p, const char *wanted);
struct name expect_name(struct parser *p);
uint64_t expect_integer(struct parser *p, uint64_t limit);
bool at_constant(const struct parser *p);
/* Reads a constant expression and returns its bits as a value of @type. */
uint64_t parse_constant(struct parser *p, enum type type);
int64_t parse_addend(struct parser *p);
enum type find_type(struct name dotted);

/* parse.c */
void open_scope(struct parser *p);
/* Up to the closing brace. */
void parse_statements(struct parser *p);

/* expand.c */
void expand_instruction(struct parser *p, const struct insn *insn);

/* variable.c */
struct symbol *find_symbol(const struct scope *scope, struct name name);
struct symbol *new_symbol(struct parser *p, enum symbol_kind kind, struct name name);
struct symbol *declare(struct parser *p, struct symbol *symbol);
bool at_variable(const struct parser *p);
void parse_variables(struct parser *p, enum linkage linkage);
struct symbol *parse_param(struct parser *p);

/* source.c: the directive has been read. */
void parse_file(struct parser *p);
void parse_loc(struct parser *p);

/* registers.c: looks at the string of a .pragma, and reads nothing. */
void parse_pragma(struct parser *p);

/* decode.c */
void parse_instruction(struct parser *p, struct token first);

/* operand.c: these return false for what is valid PTX but not supported. */
bool parse_operands(struct parser *p, struct insn *insn, const char *letters);
struct operand parse_predicate(struct parser *p);
__printf(2, 3) bool unsupported(struct parser *p, const char *format, ...);

/* The operands of one instruction so far. */
struct reader {
	struct parser *p;
	struct insn *insn;
	operand_list dst;
	operand_list src;
};

void read_source(struct reader *r, enum type type);
void read_result(struct reader *r, enum type type);
void read_elements(struct reader *r, bool is_result, enum type type, unsigned int count);

/* texture.c */
void read_texture_operands(struct reader *r);

#endif
