// SPDX-License-Identifier: MIT
/*
 * A node's files. The input is read as it is, as settings in YAML and as a stored file; and if it
 * is JSON, as the content of a stored file whose checksum is right.
 */
#include "fuzz.h"
#include "tools/node/settings.h"

/* The model of the stored samples. */
#define A100 0x20b2

static void resolve(json_t *layer)
{
	static struct mg_settings settings;
	struct mg_why why = { "" };

	CHECK(!mg_settings_resolve(layer, &settings, &why) || *why.text);
}

static void load_board(void)
{
	const struct mg_chassis_config config = {
		.model = mg_model_by_pci_device(A100), .nr_gpus = 1, .dir = ".", .node_event = -1
	};
	struct mg_why why = { "" };
	struct mg_chassis *chassis;

	if (mg_chassis_create(&config, &chassis, &why)) {
		CHECK(strstr(why.text, "gpu0.json"));
		return;
	}
	json_decref(mg_board_describe(mg_chassis_board(chassis, 0)));
	mg_chassis_destroy(chassis);
}

void fuzz_one(const uint8_t *data, size_t size)
{
	json_t *layer = json_object(), *root = json_loadb((const char *)data, size, 0, NULL);
	json_t *content = json_object_get(root, "content");
	struct mg_why why;

	write_input("gpu0.json", data, size);
	if (!mg_settings_read(layer, "./gpu0.json", &why))
		resolve(layer);
	load_board();
	if (content) {
		resolve(content);
		CHECK_EQ(mg_state_store("gpu0.json", "mockgpu-board", json_incref(content), &why),
			 0);
		load_board();
	}
	json_decref(root);
	json_decref(layer);
}
