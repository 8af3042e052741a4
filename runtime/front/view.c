// SPDX-License-Identifier: MIT
/* Views of arrays, which both APIs lay out alike. Their formats go in threes: 1, 2 and 4 channels. */
#include "runtime/front/view.h"

static const struct mg_format formats[] = {
	{ MG_CHANNEL_UNSIGNED, 8, 1 },	{ MG_CHANNEL_SIGNED, 8, 1 },
	{ MG_CHANNEL_UNSIGNED, 16, 1 }, { MG_CHANNEL_SIGNED, 16, 1 },
	{ MG_CHANNEL_UNSIGNED, 32, 1 }, { MG_CHANNEL_SIGNED, 32, 1 },
	{ MG_CHANNEL_FLOAT, 16, 1 },	{ MG_CHANNEL_FLOAT, 32, 1 },
};

enum mg_error front_view_to_core(const struct cudaResourceViewDesc *view, struct mg_view *core)
{
	unsigned int index = view->format - 1;

	if (index / 3 >= ARRAY_SIZE(formats))
		return MG_ERROR_INVALID_VALUE;
	*core = (struct mg_view){ formats[index / 3],	  view->width,
				  view->height,		  view->depth,
				  view->firstMipmapLevel, view->lastMipmapLevel,
				  view->firstLayer,	  view->lastLayer };
	core->format.channels <<= index % 3;
	return MG_SUCCESS;
}

struct cudaResourceViewDesc front_view_from_core(const struct mg_view *core)
{
	struct cudaResourceViewDesc view = {
		.width = core->width,
		.height = core->height,
		.depth = core->depth,
		.firstMipmapLevel = core->first_level,
		.lastMipmapLevel = core->last_level,
		.firstLayer = core->first_layer,
		.lastLayer = core->last_layer,
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].kind == core->format.kind && formats[i].bits == core->format.bits)
			view.format = 1 + 3 * i + core->format.channels / 2;
	return view;
}
