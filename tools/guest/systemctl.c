// SPDX-License-Identifier: MIT
/* systemctl and service, over the node's three units, with the statuses of systemd 252. */
#include <fnmatch.h>
#include <signal.h>

#include "guest.h"

#define UNIT_FOLDER "/lib/systemd/system/"
#define WANTS_FOLDER "/etc/systemd/system/multi-user.target.wants/"
#define MAX_UNITS 256
#define UNKNOWN (-1)

#define EXIT_NOT_RUNNING 3
#define EXIT_NO_STATUS 4
#define EXIT_NOT_INSTALLED 5

struct unit {
	int id; /* or UNKNOWN */
	char name[NAME_MAX];
	struct mg_service service;
	bool is_enabled;
};

static struct {
	bool is_quiet, acts_now, shows_all, shows_values, hides_legend;
	struct mg_why properties, states, types; /* each ",a,b" */
	long nr_lines;
	int signal;
	const char *verb;
	size_t nr_units;
	struct unit units[MAX_UNITS];
} self = { .nr_lines = 10, .signal = SIGTERM };

#define for_each_unit(unit) \
	for (struct unit *unit = self.units; unit < self.units + self.nr_units; unit++)

static bool is_listed(const struct mg_why *list, const char *word)
{
	for (const char *at = list->text; (at = strchr(at, ',')); at++)
		if (strcspn(at + 1, ",") == strlen(word) && !strncmp(at + 1, word, strlen(word)))
			return true;
	return !*list->text;
}

static void refresh(struct unit *unit)
{
	const json_t *state = json_array_get(node_state("services"), unit->id);

	unit->is_enabled = flag_of(state, "enabled");
	unit->service = (struct mg_service){ .state = number_of(state, "state"),
					     .since = number_of(state, "since"),
					     .is_masked = flag_of(state, "masked"),
					     .was_killed = flag_of(state, "killed"),
					     .pid = number_of(state, "pid") };
}

static void add_unit(int id, const char *name)
{
	struct unit *unit = &self.units[self.nr_units];

	if (self.nr_units++ == MAX_UNITS)
		refuse("more than %d units at once", MAX_UNITS);
	unit->id = id;
	snprintf(unit->name, sizeof(unit->name), "%s", name);
	refresh(unit);
}

/* A pattern may match nothing; a plain name always makes a unit. */
static void add_units(const char *word, bool is_pattern)
{
	char pattern[NAME_MAX], name[NAME_MAX];
	size_t before = self.nr_units;

	is_pattern |= strpbrk(word, "*?[") != NULL;
	snprintf(pattern, sizeof(pattern), "%s%s", word,
		 is_pattern || strchr(word, '.') ? "" : ".service");
	for (int id = 0; id < MG_NR_SERVICES; id++) {
		snprintf(name, sizeof(name), "%s.service", mg_service_types[id].name);
		if (!fnmatch(pattern, name, 0) ||
		    (id == MG_SERVICE_DCGM && !strcmp(pattern, "dcgm.service")))
			add_unit(id, name);
	}
	if (self.nr_units == before && !is_pattern)
		add_unit(UNKNOWN, pattern);
}

static bool is_active(const struct unit *unit)
{
	return unit->service.state == MG_SERVICE_ACTIVE;
}

static bool has_failed(const struct unit *unit)
{
	return unit->service.state == MG_SERVICE_FAILED;
}

static const char *active_state(const struct unit *unit)
{
	return is_active(unit) ? "active" : has_failed(unit) ? "failed" : "inactive";
}

static const char *sub_state(const struct unit *unit)
{
	return is_active(unit) ? "running" : has_failed(unit) ? "failed" : "dead";
}

static const char *load_state(const struct unit *unit)
{
	return unit->id == UNKNOWN ? "not-found" : unit->service.is_masked ? "masked" : "loaded";
}

static const char *file_state(const struct unit *unit)
{
	if (unit->id == UNKNOWN)
		return "";
	return unit->service.is_masked ? "masked" : unit->is_enabled ? "enabled" : "disabled";
}

static const char *result(const struct unit *unit)
{
	return !has_failed(unit) ? "success" : unit->service.was_killed ? "signal" : "exit-code";
}

static const char *description(const struct unit *unit)
{
	return unit->id == UNKNOWN ? unit->name : mg_service_types[unit->id].description;
}

static int fail_job(const struct unit *unit, int status, const char *cause)
{
	if (unit->id == UNKNOWN)
		note_absent("unit", unit->name);
	fprintf(stderr, "Failed to %s %s: Unit %s %s.\n", self.verb, unit->name, unit->name, cause);
	return status;
}

static int start(struct unit *unit)
{
	if (unit->id == UNKNOWN)
		return fail_job(unit, EXIT_NOT_INSTALLED, "not found");
	if (unit->service.is_masked)
		return fail_job(unit, EXIT_FAILURE, "is masked");
	run_service(unit->id, true);
	return 0;
}

static int stop(struct unit *unit)
{
	if (unit->id == UNKNOWN)
		return fail_job(unit, EXIT_NOT_INSTALLED, "not loaded");
	run_service(unit->id, false);
	return 0;
}

static int restart(struct unit *unit)
{
	if (is_active(unit) && !unit->service.is_masked)
		stop(unit);
	return start(unit);
}

static int try_restart(struct unit *unit)
{
	return is_active(unit) || unit->id == UNKNOWN ? restart(unit) : 0;
}

static int send_signal(struct unit *unit)
{
	if (unit->id == UNKNOWN)
		return fail_job(unit, EXIT_FAILURE, "not loaded");
	kill_service(unit->id, self.signal);
	return 0;
}

/* The services know no signal but those that end them. */
static int parse_signal(const char *text)
{
	static const int signals[] = { SIGTERM, SIGKILL, SIGINT };
	const char *name = strncasecmp(text, "SIG", strlen("SIG")) ? text : text + strlen("SIG");
	char *end;
	long number = strtol(text, &end, 10);

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (!strcasecmp(name, sigabbrev_np(signals[i])) || (number == signals[i] && !*end))
			return signals[i];
	refuse("the signal %s, only TERM, KILL and INT", text);
}

static int switch_file(struct unit *unit, const char *op, bool on, bool was_on)
{
	bool masks = !strcmp(op, "mask");
	const char *folder = masks ? "/etc/systemd/system/" : WANTS_FOLDER;

	if (unit->id == UNKNOWN) {
		note_absent("unit", unit->name);
		die(EXIT_FAILURE, "Failed to %s unit: Unit file %s does not exist.", self.verb,
		    unit->name);
	}
	if (on && !masks && unit->service.is_masked)
		die(EXIT_FAILURE,
		    "Failed to enable unit: Unit file /etc/systemd/system/%s is masked.",
		    unit->name);
	try_switch(op, mg_service_types[unit->id].name, on);
	if (on && !was_on && !self.is_quiet)
		fprintf(stderr, "Created symlink %s%s → %s%s.\n", folder, unit->name,
			masks ? "/dev/null" : UNIT_FOLDER, masks ? "" : unit->name);
	if (!on && was_on && !self.is_quiet)
		fprintf(stderr, "Removed \"%s%s\".\n", folder, unit->name);
	if (self.acts_now && (on || !masks))
		run_service(unit->id, on && !masks);
	return 0;
}

static int enable(struct unit *unit)
{
	return switch_file(unit, "enable", true, unit->is_enabled);
}

static int disable(struct unit *unit)
{
	return switch_file(unit, "enable", false, unit->is_enabled);
}

static int mask(struct unit *unit)
{
	return switch_file(unit, "mask", true, unit->service.is_masked);
}

static int unmask(struct unit *unit)
{
	return switch_file(unit, "mask", false, unit->service.is_masked);
}

static int reset_failed(struct unit *unit)
{
	if (unit->id == UNKNOWN)
		return fail_job(unit, EXIT_FAILURE, "not loaded");
	try_switch("forgive", mg_service_types[unit->id].name, true);
	return 0;
}

static int answer(const char *state, int status)
{
	if (!self.is_quiet)
		puts(state);
	return status;
}

static int ask_active(struct unit *unit)
{
	return answer(active_state(unit), is_active(unit) ? 0 : EXIT_NOT_RUNNING);
}

static int ask_failed(struct unit *unit)
{
	return answer(active_state(unit), !has_failed(unit));
}

static int ask_enabled(struct unit *unit)
{
	if (unit->id == UNKNOWN)
		die(EXIT_FAILURE, "Failed to get unit file state for %s: No such file or directory",
		    unit->name);
	return answer(file_state(unit), !unit->is_enabled || unit->service.is_masked);
}

static int print_status(struct unit *unit)
{
	const struct mg_service *service = &unit->service;

	if (unit->id == UNKNOWN) {
		fprintf(stderr, "Unit %s could not be found.\n", unit->name);
		return EXIT_NO_STATUS;
	}
	printf("%s%s %s - %s\n", unit == self.units ? "" : "\n",
	       is_active(unit)	? "●" :
	       has_failed(unit) ? "×" :
				  "○",
	       unit->name, description(unit));
	printf("     Loaded: %s (" UNIT_FOLDER "%s; %s; preset: enabled)\n", load_state(unit),
	       unit->name, file_state(unit));
	printf("     Active: %s (%s%s)", active_state(unit), has_failed(unit) ? "Result: " : "",
	       has_failed(unit) ? result(unit) : sub_state(unit));
	if (service->since)
		printf(" since %s; %llds ago", format_time(FULL_TIME, service->since),
		       (long long)(time(NULL) - service->since));
	putchar('\n');
	if (service->pid)
		printf("   Main PID: %d (%.15s)\n", service->pid,
		       mg_service_types[unit->id].program);
	if (service->since && self.nr_lines) {
		putchar('\n');
		print_unit_log(unit->name, self.nr_lines);
	}
	return is_active(unit) ? 0 : EXIT_NOT_RUNNING;
}

static int print_file(struct unit *unit)
{
	const struct mg_service_type *type;

	if (unit->id == UNKNOWN) {
		fprintf(stderr, "No files found for %s.\n", unit->name);
		return EXIT_FAILURE;
	}
	type = &mg_service_types[unit->id];
	printf("# " UNIT_FOLDER "%s\n[Unit]\nDescription=%s\n\n", unit->name, type->description);
	printf("[Service]\nExecStart=/usr/bin/%s%s%s\nPIDFile=/run/%s\n\n", type->program,
	       type->argument ? " " : "", type->argument ?: "", type->pid_file);
	puts("[Install]\nWantedBy=multi-user.target");
	return 0;
}

static int show(struct unit *unit)
{
	char pid[16], *names = strdupa(self.properties.text), *name;
	const char *const properties[][2] = {
		{ "MainPID", pid },
		{ "Result", result(unit) },
		{ "Id", unit->name },
		{ "Description", description(unit) },
		{ "LoadState", load_state(unit) },
		{ "ActiveState", active_state(unit) },
		{ "SubState", sub_state(unit) },
		{ "UnitFileState", file_state(unit) },
		{ "StateChangeTimestamp",
		  unit->service.since ? format_time(FULL_TIME, unit->service.since) : "" },
	};
	struct mg_why known = { "" };

	snprintf(pid, sizeof(pid), "%d", unit->service.pid);
	for (size_t i = 0; i < ARRAY_SIZE(properties); i++)
		mg_why_add(&known, ",%s", properties[i][0]);
	while ((name = strsep(&names, ",")))
		if (*name && !is_listed(&known, name))
			refuse("the property %s", name);
	if (unit != self.units)
		putchar('\n');
	for (size_t i = 0; i < ARRAY_SIZE(properties); i++)
		if (is_listed(&self.properties, properties[i][0]))
			printf("%s%s%s\n", self.shows_values ? "" : properties[i][0],
			       self.shows_values ? "" : "=", properties[i][1]);
	return 0;
}

static int list_units(void)
{
	static const char row[] = "%s %-28s %-6s %-8s %-7s %s\n";
	int count = 0;

	if (!self.hides_legend)
		printf(row, " ", "UNIT", "LOAD", "ACTIVE", "SUB", "DESCRIPTION");
	for_each_unit(unit) {
		bool is_shown = self.shows_all || is_active(unit) || has_failed(unit);

		if (*self.states.text)
			is_shown = is_listed(&self.states, load_state(unit)) ||
				   is_listed(&self.states, active_state(unit)) ||
				   is_listed(&self.states, sub_state(unit));
		if (!is_shown || !is_listed(&self.types, "service"))
			continue;
		printf(row, " ", unit->name, load_state(unit), active_state(unit), sub_state(unit),
		       description(unit));
		count++;
	}
	if (!self.hides_legend)
		printf("\n%d loaded units listed.\n", count);
	return 0;
}

static int list_unit_files(void)
{
	static const char row[] = "%-28s %-8s %s\n";
	int count = 0;

	if (!self.hides_legend)
		printf(row, "UNIT FILE", "STATE", "PRESET");
	for_each_unit(unit) {
		if (!is_listed(&self.states, file_state(unit)) ||
		    !is_listed(&self.types, "service"))
			continue;
		printf(row, unit->name, file_state(unit), "enabled");
		count++;
	}
	if (!self.hides_legend)
		printf("\n%d unit files listed.\n", count);
	return !count;
}

static int ask_system(void)
{
	for_each_unit(unit)
		if (has_failed(unit))
			return answer("degraded", EXIT_FAILURE);
	return answer("running", 0);
}

/* The units are built in, so there is nothing to read again. */
static int reload_units(void)
{
	return 0;
}

static int restart_node(void)
{
	reboot_node(false);
	return 0;
}

#define OF_ALL 0x1u /* without names, it is about every unit */
#define ANY_SUFFICES 0x2u

static const struct verb {
	const char *name;
	int (*each)(struct unit *unit);
	int (*whole)(void);
	unsigned int flags;
} verbs[] = {
	{ "start", .each = start },
	{ "stop", .each = stop },
	{ "restart", .each = restart },
	{ "reload-or-restart", .each = restart },
	{ "try-restart", .each = try_restart },
	{ "condrestart", .each = try_restart },
	{ "force-reload", .each = try_restart },
	{ "kill", .each = send_signal },
	{ "enable", .each = enable },
	{ "disable", .each = disable },
	{ "mask", .each = mask },
	{ "unmask", .each = unmask },
	{ "reset-failed", .each = reset_failed, .flags = OF_ALL },
	{ "is-active", .each = ask_active, .flags = ANY_SUFFICES },
	{ "is-failed", .each = ask_failed, .flags = ANY_SUFFICES },
	{ "is-enabled", .each = ask_enabled, .flags = ANY_SUFFICES },
	{ "status", .each = print_status },
	{ "cat", .each = print_file },
	{ "show", .each = show },
	{ "list-units", .whole = list_units },
	{ "list-unit-files", .whole = list_unit_files },
	{ "is-system-running", .whole = ask_system },
	{ "daemon-reload", .whole = reload_units },
	{ "daemon-reexec", .whole = reload_units },
	{ "reboot", .whole = restart_node },
};

static int run_each(const struct verb *verb)
{
	int status = 0;
	bool any = false;

	for_each_unit(unit) {
		int ret = verb->each(unit);

		any |= !ret;
		status = status ?: ret;
	}
	if (verb->flags & ANY_SUFFICES)
		return any ? 0 : status ?: EXIT_NOT_RUNNING;
	return status;
}

static int run_verb(const char *name, char **words)
{
	const struct verb *verb = verbs;

	while (strcmp(verb->name, name) != 0)
		if (++verb == verbs + ARRAY_SIZE(verbs))
			refuse("the command '%s'", name);
	self.verb = name;
	if (!*words && verb->each && !(verb->flags & OF_ALL))
		die(EXIT_FAILURE, "Too few arguments.");
	if (!*words)
		add_units("*", true);
	for (; *words; words++)
		add_units(*words, !verb->each);
	return verb->each ? run_each(verb) : verb->whole();
}

int systemctl_main(int argc, char **argv)
{
	enum {
		NOW = FIRST_LONG_OPTION,
		VALUES,
		NO_LEGEND,
		STATE,
		FAILED,
		VERSION,
	};
	static const struct option options[] = {
		FLAG("quiet", 'q'),
		FLAG("all", 'a'),
		FLAG("full", 'l'),
		FLAG("force", 'f'),
		VALUE("property", 'p'),
		VALUE("type", 't'),
		VALUE("lines", 'n'),
		VALUE("signal", 's'),
		FLAG("now", NOW),
		FLAG("value", VALUES),
		FLAG("no-legend", NO_LEGEND),
		VALUE("state", STATE),
		FLAG("failed", FAILED),
		FLAG("version", VERSION),
		FLAG("no-pager", IGNORED),
		FLAG("no-block", IGNORED),
		FLAG("no-wall", IGNORED),
		FLAG("no-ask-password", IGNORED),
		FLAG("plain", IGNORED),
		FLAG("system", IGNORED),
		VALUE("message", IGNORED),
		{ 0 },
	};
	int key;

	while ((key = next_option(argc, argv, "qalfip:P:t:n:s:", options)) != -1) {
		if (key == VERSION)
			return puts("systemd 252 (mockgpu)") < 0;
		self.is_quiet |= key == 'q';
		self.shows_all |= key == 'a';
		self.acts_now |= key == NOW;
		self.shows_values |= key == VALUES || key == 'P';
		self.hides_legend |= key == NO_LEGEND || key == 'q';
		if (key == 'p' || key == 'P')
			mg_why_add(&self.properties, ",%s", optarg);
		else if (key == 't')
			mg_why_add(&self.types, ",%s", optarg);
		else if (key == STATE || key == FAILED)
			mg_why_add(&self.states, ",%s", key == STATE ? optarg : "failed");
		else if (key == 'n')
			self.nr_lines = strtol(optarg, NULL, 10);
		else if (key == 's')
			self.signal = parse_signal(optarg);
	}
	return optind == argc ? run_verb("list-units", argv + optind) :
				run_verb(argv[optind], argv + optind + 1);
}

int service_main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--status-all")) {
		add_units("*", true);
		for_each_unit(unit)
			printf(" [ %c ]  %s\n", is_active(unit) ? '+' : '-',
			       mg_service_types[unit->id].name);
		return 0;
	}
	if (argc != 3)
		die(EXIT_FAILURE, "Usage: service --status-all | service NAME COMMAND");
	return run_verb(argv[2], (char *[]){ argv[1], NULL });
}
