// SPDX-License-Identifier: MIT
/* Units, functions and their bodies. Of debugging directives, only lines are kept. */
#include "fw/ptx/parse.h"
#include "uapi/module.h"

void open_scope(struct parser *p)
{
	struct scope *scope = NEW(struct scope, 1);

	/* Scope 0 is the linker's, and odd ones hold ranges of registers. */
	*scope = (struct scope){ 2 * ++p->nr_scopes, p->scope ? p->scope->depth + 1 : 0, p->scope };
	if (scope->depth > MAX_NESTING)
		fail(p->token.at, "braces are nested more than %d deep", MAX_NESTING);
	p->scope = scope;
}

static void skip_past(struct parser *p, const char *mark)
{
	while (!looking_at(p, mark) && p->token.kind != TOKEN_END)
		advance(p);
	expect(p, mark);
}

static void skip_integers(struct parser *p, int count)
{
	while (count--)
		expect_integer(p, UINT64_MAX);
}

static bool accept_annotation(struct parser *p)
{
	if (accept(p, ".loc")) {
		parse_loc(p);
	} else if (accept(p, ".file")) {
		parse_file(p);
	} else if (accept(p, ".pragma")) {
		parse_pragma(p);
		skip_past(p, ";");
	} else if (accept(p, ".section")) {
		skip_past(p, "}");
	} else {
		return false;
	}
	return true;
}

static enum linkage parse_linkage(struct parser *p)
{
	if (accept(p, ".extern"))
		return LINK_EXTERN;
	if (accept(p, ".weak") || accept(p, ".common"))
		return LINK_WEAK;
	return accept(p, ".visible") ? LINK_VISIBLE : LINK_STATIC;
}

static void parse_label(struct parser *p, struct token name)
{
	struct symbol *symbol = new_symbol(p, SYMBOL_LABEL, name.name);

	symbol->at = name.at;
	if (accept(p, ".callprototype") || accept(p, ".calltargets")) {
		/* The arguments of each call say as much. */
		symbol->kind = SYMBOL_PROTOTYPE;
		skip_past(p, ";");
	} else if (accept(p, ".branchtargets")) {
		symbol->kind = SYMBOL_TARGETS;
		do {
			struct name target = expect_name(p);

			PUSH(symbol->targets, target);
		} while (accept(p, ","));
		expect(p, ";");
	} else {
		symbol->first = p->function->nr_labels++;
		append_label(p->function, symbol->first, name.at);
	}
	declare(p, symbol);
}

/* No kernel can use so long a function, so the rest of it is not worth its memory. */
static void skip_statements(struct parser *p)
{
	struct function *function = p->function;

	if (!function->unsupported)
		function->unsupported =
			describe_error(function->symbol->at, "'%.*s' has more than %u instructions",
				       SHOW(function->symbol->name), MAX_INSNS);
	p->label_uses.size = 0;
	for (size_t depth = 0; depth || !looking_at(p, "}"); advance(p)) {
		if (p->token.kind == TOKEN_END)
			unexpected(p, "'}'");
		depth += looking_at(p, "{") - looking_at(p, "}");
	}
}

void parse_statements(struct parser *p)
{
	while (!accept(p, "}")) {
		struct token first = p->token;

		if (p->function->insns.size > MAX_INSNS) {
			skip_statements(p);
		} else if (first.kind == TOKEN_NAME || looking_at(p, "@")) {
			advance(p);
			if (first.kind == TOKEN_NAME && accept(p, ":"))
				parse_label(p, first);
			else
				parse_instruction(p, first);
		} else if (accept(p, "{")) {
			open_scope(p);
			parse_statements(p);
			p->scope = p->scope->outer;
		} else if (!accept_annotation(p) && !accept(p, ";")) {
			enum linkage linkage = parse_linkage(p);

			if (!at_variable(p))
				unexpected(p, "an instruction, a declaration or '}'");
			parse_variables(p, linkage);
		}
	}
}

static void resolve_labels(struct parser *p)
{
	for_each(use, p->label_uses) {
		struct insn *branch = &p->function->insns.at[use->insn];
		struct symbol *label = find_symbol(use->scope, use->name);

		if (!label || label->kind != SYMBOL_LABEL)
			fail(branch->at, "undeclared label '%.*s'", SHOW(use->name));
		branch->target = label->first;
	}
	p->label_uses.size = 0;
}

static void parse_params(struct parser *p, symbol_list *params, operand_list *cells)
{
	if (!accept(p, "(") || accept(p, ")"))
		return;
	do {
		struct symbol *param = parse_param(p);

		PUSH(*params, param);
		for (uint32_t i = 0; i < param->count; i++)
			PUSH(*cells, register_operand(param->first + i, param->type));
		if (cells->size > MAX_CALL_CELLS)
			fail(param->at, "more than %u words of parameters", MAX_CALL_CELLS);
	} while (accept(p, ","));
	expect(p, ")");
}

static uint32_t parse_shape(struct parser *p, uint32_t shape[3])
{
	for (int i = 0; i < 3; i++)
		shape[i] = !i || accept(p, ",") ? expect_integer(p, 1024) : 1;
	return shape[0] * shape[1] * shape[2];
}

static void parse_tuning(struct parser *p, struct function *function)
{
	uint32_t shape[3];

	for (;;) {
		if (accept(p, ".maxntid")) {
			function->max_threads = parse_shape(p, shape);
		} else if (accept(p, ".reqntid")) {
			parse_shape(p, function->required_block);
		} else if (accept(p, ".maxnreg")) {
			function->max_registers = expect_integer(p, UINT16_MAX);
		} else if (accept(p, ".minnctapersm") || accept(p, ".maxnctapersm")) {
			function->min_blocks = expect_integer(p, UINT16_MAX);
		} else if (accept(p, ".maxclusterrank")) {
			skip_integers(p, 1);
		} else if (accept(p, ".explicitcluster")) {
			function->wants_cluster = true;
		} else if (accept(p, ".reqnctapercluster")) {
			if (parse_shape(p, function->required_cluster) > MG_MAX_CLUSTER_BLOCKS)
				fail(p->token.at, "a cluster has at most %u blocks",
				     MG_MAX_CLUSTER_BLOCKS);
		} else if (!accept(p, ".noreturn") &&
			   !(looking_at(p, ".pragma") && accept_annotation(p))) {
			return;
		}
	}
}

static void parse_function(struct parser *p, enum linkage linkage, bool is_kernel)
{
	struct symbol *symbol = new_symbol(p, SYMBOL_FUNCTION, p->token.name);
	struct function *function = NEW(struct function, 1);
	struct scope *unit = p->scope, *body;

	function->symbol = symbol;
	function->is_kernel = is_kernel;
	p->function = function;
	p->carry = 0;
	p->at.loc = 0;
	open_scope(p);
	body = p->scope;
	if (!is_kernel)
		parse_params(p, &function->results, &function->outputs);
	symbol->name = expect_name(p);
	parse_params(p, &function->params, &function->inputs);
	parse_tuning(p, function);

	symbol->space = MG_SPACE_CODE;
	symbol->function = function;
	symbol->defined = accept(p, "{");
	symbol->linkage = symbol->defined && linkage == LINK_EXTERN ? LINK_VISIBLE : linkage;
	p->scope = unit;
	function->symbol = declare(p, symbol);
	if (symbol->defined) {
		p->scope = body;
		open_scope(p);
		parse_statements(p);
		append_insn(function, OP_ret, p->token.at, 0, 0);
		resolve_labels(p);
	} else if (!accept(p, ";") && linkage != LINK_EXTERN) {
		unexpected(p, "'{' or ';'");
	}
	p->scope = unit;
	p->function = NULL;
}

static void parse_alias(struct parser *p)
{
	struct symbol *pair[2];

	for (int i = 0; i < 2; i++) {
		struct name name = expect_name(p);

		pair[i] = find_symbol(p->scope, name);
		if (!pair[i] || pair[i]->kind != SYMBOL_FUNCTION || pair[i]->defined != i)
			fail(p->token.at, "'%.*s' cannot be part of an .alias", SHOW(name));
		expect(p, i ? ";" : ",");
	}
	pair[0]->function = pair[1]->function;
	pair[0]->defined = true;
}

static void parse_header(struct parser *p)
{
	expect(p, ".version");
	if (p->token.kind != TOKEN_DOUBLE)
		unexpected(p, "a version");
	advance(p);
	expect(p, ".target");
	do
		expect_name(p);
	while (accept(p, ","));
	while (accept_annotation(p))
		;
	if (!accept(p, ".address_size") || !looking_at(p, "64"))
		fail(p->token.at, "only '.address_size 64' is supported");
	advance(p);
}

static void parse_unit(struct parser *p)
{
	if (!strncmp(p->next, "\xef\xbb\xbf", 3))
		p->next += 3;
	p->scope = NULL;
	open_scope(p);
	advance(p);
	parse_header(p);
	while (p->token.kind != TOKEN_END) {
		enum linkage linkage = parse_linkage(p);

		if (accept(p, ".entry"))
			parse_function(p, linkage, true);
		else if (accept(p, ".func"))
			parse_function(p, linkage, false);
		else if (at_variable(p))
			parse_variables(p, linkage);
		else if (accept(p, ".alias"))
			parse_alias(p);
		else if (!accept_annotation(p) && !accept(p, ";"))
			unexpected(p, "a function or a variable");
	}
}

/* A NUL follows @text. Further NULs between units are padding. */
void parse_module(struct module *module, const char *text, size_t size)
{
	struct parser p = { .module = module, .next = text, .mnemonic.text = "" };
	const char *end = text + size;

	while (end > text && !end[-1])
		end--;
	do {
		p.at.unit += p.at.unit || p.next + strlen(p.next) < end;
		p.at.line = 1;
		parse_unit(&p);
		while (p.next < end && !*p.next)
			p.next++;
	} while (p.next < end);
}
