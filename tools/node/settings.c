// SPDX-License-Identifier: MIT
#include "settings.h"

#include <ctype.h>
#include <cyaml/cyaml.h>
#include <inttypes.h>
#include <unistd.h>

#include "util/notice.h"

#define MAX_CONFIG_SIZE (64 << 10)
#define PLACE_MARK " (line: "
#define MAX_TIMEOUT_NS (24 * 3600 * NSEC_PER_SEC)

static const struct {
	const char *name, *yaml;
} presets[] = {
	{ "hgx", "{gpus: 8, model: h100, services: [nvidia-persistenced, nvidia-fabricmanager]}" },
	{ "recorded",
	  "{gpus: 1, model: h100, pci: ['0000:00:06.0'], services: [nvidia-persistenced]}" },
};

static const u8 default_buses[MG_MAX_GPUS] = { 0x18, 0x2a, 0x3a, 0x5d, 0x9a, 0xab, 0xba, 0xdb,
					       0xdc, 0xdd, 0xde, 0xdf, 0xe0, 0xe1, 0xe2, 0xe3 };

static int parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number,
			struct mg_why *why)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || *number < least || *number > most)
		return mg_fail(why, -EINVAL,
			       "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
			       least, most);
	return 0;
}

static int set_gpus(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	uint64_t count;
	int ret = parse_number(text, 1, MG_MAX_GPUS, &count, why);

	settings->nr_gpus = count;
	return ret;
}

static int set_seed(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	return parse_number(text, 0, UINT64_MAX, &settings->seed, why);
}

static int set_model(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	mg_fail(why, 0, "unknown model '%s'; choose from:", text);
	for (size_t i = 0; i < MG_NR_MODELS; i++) {
		settings->model = &mg_models[i];
		if (!strcasecmp(text, settings->model->id))
			return 0;
		mg_why_add(why, "%s %s", i ? "," : "", settings->model->id);
	}
	return -EINVAL;
}

static int parse_either(const char *text, const char *yes, const char *no, bool *value,
			struct mg_why *why)
{
	*value = !strcasecmp(text, yes);
	return *value || !strcasecmp(text, no) ?
		       0 :
		       mg_fail(why, -EINVAL, "'%s' is neither %s nor %s", text, yes, no);
}

static int set_nvlink(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	return parse_either(text, "true", "false", &settings->has_nvlinks, why);
}

static int set_transport(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	return parse_either(text, "auto", "socket", &settings->tries_fuse, why);
}

static int parse_timeout(const char *text, u32 *ms, struct mg_why *why)
{
	uint64_t ns;
	int ret = mg_duration_parse(text, &ns, why);

	if (ret)
		return ret;
	if (!ns || ns > MAX_TIMEOUT_NS)
		return mg_fail(why, -EINVAL, "'%s' is not above 0 and at most a day", text);
	*ms = DIV_ROUND_UP(ns, NSEC_PER_MSEC);
	return 0;
}

static int set_firmware_timeout(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	return parse_timeout(text, &settings->timeouts.firmware_ms, why);
}

static int set_stall_timeout(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	return parse_timeout(text, &settings->timeouts.stall_ms, why);
}

static int set_kernel_limit(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	return strcasecmp(text, "none") ? parse_timeout(text, &settings->timeouts.kernel_ms, why) :
					  0;
}

/* As for modprobe, a dash and an underscore are the same. */
static bool is_same_name(const char *one, const char *other)
{
	for (; *one && *other; one++, other++)
		if (tolower((unsigned char)*one) != *other &&
		    !(strchr("-_", *one) && strchr("-_", *other)))
			return false;
	return *one == *other;
}

int mg_holder_parse(const char *name, bool is_module, struct mg_why *why)
{
	const char *separator = "";

	mg_fail(why, 0, "unknown %s '%s'; choose from:", is_module ? "module" : "service", name);
	for (int holder = 0; holder <= MG_MODULE_NVIDIA; holder++) {
		if (mg_holder_types[holder].is_module != is_module)
			continue;
		if (is_same_name(name, mg_holder_types[holder].name))
			return holder;
		mg_why_add(why, "%s %s", separator, mg_holder_types[holder].name);
		separator = ",";
	}
	return -EINVAL;
}

static int add_holder(struct mg_settings *settings, int holder)
{
	if (holder >= 0 && holder != MG_MODULE_NVIDIA)
		settings->holders |= BIT(holder);
	return min(holder, 0);
}

static int set_modules(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	return add_holder(settings, mg_holder_parse(text, true, why));
}

static int set_services(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	return add_holder(settings, mg_holder_parse(text, false, why));
}

static int set_pci(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	struct mg_slot *slot = &settings->slots[settings->nr_addresses];
	char again[16];

	if (settings->nr_addresses == MG_MAX_GPUS)
		return mg_fail(why, -EINVAL, "there are more than %d addresses", MG_MAX_GPUS);
	if (strlen(text) == strlen("0000:18:00.0")) {
		slot->domain = strtoul(text, NULL, 16);
		slot->bus = strtoul(text + strlen("0000:"), NULL, 16);
		slot->device = strtoul(text + strlen("0000:18:"), NULL, 16) % 32;
	}
	snprintf(again, sizeof(again), MG_BDF_FORMAT, MG_BDF_ARGS(slot));
	if (strcasecmp(again, text) != 0)
		return mg_fail(why, -EINVAL, "'%s' is not an address such as 0000:18:00.0", text);
	settings->nr_addresses++;
	return 0;
}

static int set_faults(struct mg_settings *settings, const char *text, struct mg_why *why)
{
	if (settings->nr_faults == MG_MAX_START_FAULTS)
		return mg_fail(why, -EINVAL, "there are more than %d", MG_MAX_START_FAULTS);
	return mg_spec_parse(text, settings->nr_gpus, &settings->faults[settings->nr_faults++],
			     why);
}

/* Key, default, and whether it is a list; in the order in which they are applied. */
#define KEYS(X)                          \
	X(gpus, "1", false)              \
	X(model, "h100", false)          \
	X(seed, "0", false)              \
	X(nvlink, "true", false)         \
	X(transport, "auto", false)      \
	X(firmware_timeout, "1s", false) \
	X(stall_timeout, "1s", false)    \
	X(kernel_limit, "none", false)   \
	X(modules, NULL, true)           \
	X(services, NULL, true)          \
	X(pci, NULL, true)               \
	X(faults, NULL, true)

#define KEY(name, fallback, is_list) { #name, fallback, is_list, set_##name },
static const struct key {
	const char *name, *fallback;
	bool is_list;
	int (*set)(struct mg_settings *settings, const char *text, struct mg_why *why);
} keys[] = { KEYS(KEY) };

static void list_keys(struct mg_why *why)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		mg_why_add(why, "%s %s", i ? "," : "", keys[i].name);
}

int mg_settings_set(json_t *layer, const char *name, const char *value, struct mg_why *why)
{
	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++) {
		json_t *text;

		if (!is_same_name(name, key->name))
			continue;
		text = json_string(value);
		if (!text)
			return mg_fail(why, -EINVAL, "%s: the value is not UTF-8", key->name);
		if (!key->is_list)
			return json_object_set_new(layer, key->name, text);
		if (!json_object_get(layer, key->name))
			json_object_set_new(layer, key->name, json_array());
		return json_array_append_new(json_object_get(layer, key->name), text);
	}
	mg_fail(why, 0, "unknown setting '%s'; choose from:", name);
	list_keys(why);
	return -EINVAL;
}

struct document {
	struct {
		char *text;
		char **list;
		unsigned int count;
	} values[ARRAY_SIZE(keys)];
};

static const cyaml_schema_value_t text_schema = { CYAML_VALUE_STRING(CYAML_FLAG_POINTER, char, 0,
								     CYAML_UNLIMITED) };

static cyaml_schema_field_t field_for(size_t index)
{
	static const cyaml_schema_field_t shapes[] = {
		CYAML_FIELD_STRING_PTR("", CYAML_FLAG_OPTIONAL, struct document, values[0].text, 0,
				       CYAML_UNLIMITED),
		CYAML_FIELD_SEQUENCE_COUNT("", CYAML_FLAG_POINTER_NULL_STR | CYAML_FLAG_OPTIONAL,
					   struct document, values[0].list, values[0].count,
					   &text_schema, 0, CYAML_UNLIMITED),
	};
	cyaml_schema_field_t field = shapes[keys[index].is_list];
	size_t offset = index * sizeof(struct document) / ARRAY_SIZE(keys);

	field.key = keys[index].name;
	field.data_offset += offset;
	field.count_offset += offset;
	return field;
}

static __printf(3, 0) void note_complaint(cyaml_log_t level, void *why, const char *format,
					  va_list args)
{
	char line[256], *text = line;
	const char *place;

	vsnprintf(line, sizeof(line), format, args);
	line[strcspn(line, "\n")] = '\0';
	if (!strncmp(text, "Load: ", strlen("Load: ")))
		text += strlen("Load: ");
	place = strstr(text, PLACE_MARK);
	if (level == CYAML_LOG_WARNING)
		mg_notice("config file: %s", text);
	else if (place) /* of the last thing that it understood */
		mg_why_add(why, " %.*s, at or after line %ld;",
			   (int)(place - text - strspn(text, " ")), text + strspn(text, " "),
			   strtol(place + strlen(PLACE_MARK), NULL, 10));
	else if (!strstr(text, "Backtrace"))
		mg_why_add(why, " %s;", text + strspn(text, " "));
}

static int take_document(json_t *layer, const struct document *document, struct mg_why *why)
{
	int ret = 0;

	for (size_t i = 0; document && !ret && i < ARRAY_SIZE(keys); i++) {
		if (document->values[i].text)
			ret = mg_settings_set(layer, keys[i].name, document->values[i].text, why);
		for (unsigned int j = 0; !ret && j < document->values[i].count; j++)
			ret = mg_settings_set(layer, keys[i].name, document->values[i].list[j],
					      why);
	}
	return ret;
}

static int parse_yaml(json_t *layer, const char *name, const char *yaml, size_t size,
		      struct mg_why *why)
{
	cyaml_schema_field_t fields[ARRAY_SIZE(keys) + 1] = { 0 };
	const cyaml_schema_value_t schema = { CYAML_VALUE_MAPPING(CYAML_FLAG_POINTER,
								  struct document, fields) };
	const cyaml_config_t config = {
		.log_fn = note_complaint,
		.log_ctx = why,
		.mem_fn = cyaml_mem,
		.log_level = CYAML_LOG_WARNING,
		.flags = CYAML_CFG_CASE_INSENSITIVE | CYAML_CFG_NO_ALIAS,
	};
	struct document *document = NULL;
	cyaml_err_t error;
	int ret;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		fields[i] = field_for(i);
	mg_fail(why, 0, "%s:", name);
	error = cyaml_load_data((const uint8_t *)yaml, size, &config, &schema,
				(cyaml_data_t **)&document, NULL);
	if (error) {
		mg_why_add(why, " a config file is a YAML mapping with the keys");
		list_keys(why);
		return -EINVAL;
	}
	ret = take_document(layer, document, why);
	cyaml_free(&config, &schema, document, 0);
	return ret;
}

int mg_settings_read(json_t *layer, const char *name, struct mg_why *why)
{
	static char yaml[MAX_CONFIG_SIZE + 1];
	size_t size;
	FILE *file;
	int ret;

	for (size_t i = 0; i < ARRAY_SIZE(presets); i++)
		if (!strcasecmp(name, presets[i].name))
			return parse_yaml(layer, name, presets[i].yaml, strlen(presets[i].yaml),
					  why);
	file = fopen(name, "re");
	if (!file) {
		mg_fail(why, 0, "cannot read %s: %m; the presets are:", name);
		for (size_t i = 0; i < ARRAY_SIZE(presets); i++)
			mg_why_add(why, "%s %s", i ? "," : "", presets[i].name);
		return -EINVAL;
	}
	size = fread(yaml, 1, sizeof(yaml), file);
	ret = ferror(file) ? mg_fail(why, -EINVAL, "cannot read %s: %m", name) : 0;
	fclose(file);
	if (size > MAX_CONFIG_SIZE)
		return mg_fail(why, -EINVAL, "%s is larger than %d KiB", name,
			       MAX_CONFIG_SIZE >> 10);
	return ret ?: parse_yaml(layer, name, yaml, size, why);
}

static int apply(const struct key *key, const json_t *value, struct mg_settings *settings,
		 struct mg_why *why)
{
	int ret = 0;

	if (!key->is_list)
		return key->set(settings, value ? json_string_value(value) ?: "" : key->fallback,
				why);
	for (size_t i = 0; !ret && i < json_array_size(value); i++)
		ret = key->set(settings, json_string_value(json_array_get(value, i)) ?: "", why);
	return ret;
}

static uint32_t address_order(const struct mg_slot *slot)
{
	return (uint32_t)slot->domain << 16 | slot->bus << 8 | slot->device;
}

static int place_gpus(struct mg_settings *settings, struct mg_why *why)
{
	for (unsigned int i = 0; i < settings->nr_gpus; i++) {
		struct mg_slot *slot = &settings->slots[i];

		slot->pci_device_id = settings->model->pci_device;
		if (i >= settings->nr_addresses)
			slot->bus = default_buses[i];
		if (i && address_order(slot) <= address_order(slot - 1))
			return mg_fail(why, -EINVAL,
				       "pci: GPU %u needs an address above that of GPU %u", i,
				       i - 1);
	}
	return 0;
}

int mg_settings_resolve(const json_t *layer, struct mg_settings *settings, struct mg_why *why)
{
	struct mg_why cause;

	*settings = (struct mg_settings){ .holders = BIT(MG_HOLDER_UVM) };
	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++)
		if (apply(key, json_object_get(layer, key->name), settings, &cause))
			return mg_fail(why, -EINVAL, "%s: %s", key->name, cause.text);
	return place_gpus(settings, why);
}
