// SPDX-License-Identifier: MIT
/* Tokens and constant expressions. A unit ends at its NUL, so the lexer needs no other bound. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "fw/ptx/parse.h"

static bool is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$';
}

static void skip_blanks(struct parser *p)
{
	for (;;) {
		const char *s = p->next;

		if (isspace((unsigned char)*s)) {
			p->at.line += *p->next++ == '\n';
		} else if (s[0] == '/' && s[1] == '/') {
			p->next = strchrnul(s, '\n');
		} else if (s[0] == '/' && s[1] == '*') {
			struct place start = p->at;

			for (s += 2; s[0] != '*' || s[1] != '/'; s++) {
				if (!*s)
					fail(start, "the comment has no end");
				p->at.line += *s == '\n';
			}
			p->next = s + 2;
		} else {
			return;
		}
	}
}

static const char *lex_number(struct token *token, const char *s)
{
	const char *after_digits = s + strspn(s, "0123456789");
	int prefix = *s == '0' ? tolower((unsigned char)s[1]) : 0;
	bool valid = true;
	char *end;

	errno = 0;
	token->kind = TOKEN_INTEGER;
	if ((prefix == 'f' || prefix == 'd') && isxdigit((unsigned char)s[2])) {
		token->kind = prefix == 'f' ? TOKEN_SINGLE : TOKEN_DOUBLE;
		token->value = strtoull(s + 2, &end, 16);
		valid = end - s == (prefix == 'f' ? 10 : 18);
	} else if (prefix == 'b' && isdigit((unsigned char)s[2])) {
		token->value = strtoull(s + 2, &end, 2);
	} else if (*after_digits == '.' || tolower((unsigned char)*after_digits) == 'e') {
		double real = strtod(s, &end);

		token->kind = TOKEN_DOUBLE;
		memcpy(&token->value, &real, sizeof(real));
		errno = 0;
	} else {
		token->value = strtoull(s, &end, 0);
	}
	end += token->kind == TOKEN_INTEGER && *end == 'U';
	if (errno || !valid || is_word(*end)) {
		while (is_word(*end))
			end++;
		fail(token->at, "bad number '%.*s'", (int)min(end - s, 40), s);
	}
	return end;
}

void advance(struct parser *p)
{
	struct token *token = &p->token;
	const char *s;

	skip_blanks(p);
	s = p->next;
	*token = (struct token){ .name.text = s, .at = p->at };
	if (!*s) {
		token->kind = TOKEN_END;
	} else if (isdigit((unsigned char)*s)) {
		s = lex_number(token, s);
	} else if (is_word(*s) || ((*s == '%' || *s == '.') && is_word(s[1]))) {
		token->kind = *s == '.' ? TOKEN_DOTTED : TOKEN_NAME;
		for (s++; is_word(*s) || (token->kind == TOKEN_DOTTED && *s == ':' && s[1] == ':');)
			s += *s == ':' ? 2 : 1;
	} else if (*s == '"') {
		token->kind = TOKEN_STRING;
		for (s++; *s != '"'; s += *s == '\\' && s[1] ? 2 : 1)
			if (!*s || *s == '\n')
				fail(p->at, "the string has no end");
		s++;
	} else if (ispunct((unsigned char)*s)) {
		token->kind = TOKEN_MARK;
		s++;
	} else {
		fail(p->at, "stray byte 0x%02x: this is not PTX text", (unsigned char)*s);
	}
	token->name.size = s - p->next;
	p->next = s;
}

bool looking_at(const struct parser *p, const char *text)
{
	return *p->token.name.text == *text && name_is(p->token.name, text);
}

bool accept(struct parser *p, const char *text)
{
	if (!looking_at(p, text))
		return false;
	advance(p);
	return true;
}

void unexpected(const struct parser *p, const char *wanted)
{
	const char *in = p->mnemonic.size ? " in '" : "", *close = p->mnemonic.size ? "'" : "";

	if (p->token.kind == TOKEN_END)
		fail(p->token.at, "expected %s%s%.*s%s, but the text ends", wanted, in,
		     SHOW(p->mnemonic), close);
	fail(p->token.at, "expected %s%s%.*s%s, found '%.*s'", wanted, in, SHOW(p->mnemonic), close,
	     SHOW(p->token.name));
}

void expect(struct parser *p, const char *text)
{
	char quoted[32];

	if (accept(p, text))
		return;
	snprintf(quoted, sizeof(quoted), "'%s'", text);
	unexpected(p, quoted);
}

struct name expect_name(struct parser *p)
{
	struct name name = p->token.name;

	if (p->token.kind != TOKEN_NAME)
		unexpected(p, "a name");
	advance(p);
	return name;
}

uint64_t expect_integer(struct parser *p, uint64_t limit)
{
	uint64_t value = p->token.value;

	if (p->token.kind != TOKEN_INTEGER)
		unexpected(p, "an integer");
	if (value > limit)
		fail(p->token.at, "%.*s is over the limit of %lu", SHOW(p->token.name), limit);
	advance(p);
	return value;
}

static void nest(struct parser *p)
{
	if (++p->depth > MAX_NESTING)
		fail(p->token.at, "nested more than %d deep", MAX_NESTING);
}

enum type find_type(struct name dotted)
{
	struct name name = { dotted.text + 1, dotted.size - 1 };

	for (enum type type = TYPE_pred; type < NR_TYPES; type++)
		if (*name.text == *types[type].name && name_is(name, types[type].name))
			return type;
	return TYPE_none;
}

bool at_constant(const struct parser *p)
{
	return (p->token.kind >= TOKEN_INTEGER && p->token.kind <= TOKEN_DOUBLE) ||
	       looking_at(p, "-") || looking_at(p, "~") || looking_at(p, "(") ||
	       looking_at(p, "WARP_SZ");
}

static struct token parse_sum(struct parser *p);

static struct token parse_factor(struct parser *p)
{
	struct token result = p->token;

	nest(p);
	if (accept(p, "-")) {
		result = parse_factor(p);
		if (result.kind == TOKEN_INTEGER)
			result.value = -result.value;
		else
			result.value ^= 1ull << (result.kind == TOKEN_SINGLE ? 31 : 63);
	} else if (accept(p, "~")) {
		result.kind = TOKEN_INTEGER;
		result.value = ~expect_integer(p, UINT64_MAX);
	} else if (accept(p, "(")) {
		result = parse_sum(p);
		expect(p, ")");
	} else if (accept(p, "WARP_SZ")) {
		result.kind = TOKEN_INTEGER;
		result.value = MG_LANES;
	} else if (at_constant(p)) {
		advance(p);
	} else {
		unexpected(p, "a number");
	}
	p->depth--;
	return result;
}

static uint64_t integer_of(struct token token)
{
	if (token.kind != TOKEN_INTEGER)
		fail(token.at, "expected an integer, found '%.*s'", SHOW(token.name));
	return token.value;
}

static struct token parse_product(struct parser *p)
{
	struct token result = parse_factor(p);

	while (accept(p, "*"))
		result.value = integer_of(result) * integer_of(parse_factor(p));
	return result;
}

int64_t parse_addend(struct parser *p)
{
	uint64_t sum = 0;

	while (accept(p, "+") || looking_at(p, "-"))
		sum += integer_of(parse_product(p));
	return sum;
}

static struct token parse_sum(struct parser *p)
{
	struct token result = parse_product(p);

	if (result.kind == TOKEN_INTEGER)
		result.value += parse_addend(p);
	return result;
}

uint64_t parse_constant(struct parser *p, enum type type)
{
	struct token token = parse_sum(p);
	union {
		uint64_t bits;
		float single;
		double real;
	} from = { token.value }, to = { 0 };
	double real;

	if (type != TYPE_f32 && type != TYPE_f64 &&
	    (token.kind == TOKEN_INTEGER || (type != TYPE_b32 && type != TYPE_b64)))
		return integer_of(token);
	if (token.kind == (types[type].bits == 32 ? TOKEN_SINGLE : TOKEN_DOUBLE))
		return token.value;
	if (token.kind == TOKEN_INTEGER)
		real = (int64_t)token.value;
	else
		real = token.kind == TOKEN_SINGLE ? from.single : from.real;
	if (types[type].bits == 32)
		to.single = real;
	else
		to.real = real;
	return to.bits;
}
