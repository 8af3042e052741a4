// SPDX-License-Identifier: MIT
/* What a device is. Attributes and properties are two expansions of one table. */
#include <stdio.h>
#include <string.h>

#include "driver_types.h"
#include "front.h"
#include "tables/models.h"

#define SINCE(major) (info->cc_major >= (major))

static enum mg_error identify(int device, struct mg_device_info *info,
			      const struct mg_model **model)
{
	enum mg_error error = mg_device_get_info(device, info);

	if (error)
		return error;
	*model = mg_model_by_pci_device(info->pci_device_id);
	return *model ? MG_SUCCESS : MG_ERROR_DRIVER_MISMATCH;
}

static int attribute_value(int attribute, const struct mg_device_info *info,
			   const struct mg_model *model)
{
	const int values[cudaDevAttrMax] = {
#define __MG_ATTRIBUTE(number, name, value) [number] = (value),
#define __MG_PROPERTY(number, name, value, field) [number] = (value),
#include "detail/attributes.def"
#undef __MG_PROPERTY
#undef __MG_ATTRIBUTE
	};

	return values[attribute];
}

static void fill_properties(struct cudaDeviceProp *properties, const struct mg_device_info *info,
			    const struct mg_model *model)
{
	*properties = (struct cudaDeviceProp){
		.totalGlobalMem = info->memory_size,
#define __MG_ATTRIBUTE(number, name, value)
#define __MG_PROPERTY(number, name, value, field) .field = (value),
#include "detail/attributes.def"
#undef __MG_PROPERTY
#undef __MG_ATTRIBUTE
	};
	memcpy(properties->name, info->name, sizeof(info->name));
	memcpy(properties->uuid.bytes, info->uuid, sizeof(info->uuid));
}

enum mg_error front_attribute(int device, int attribute, int *value)
{
	const struct mg_model *model;
	struct mg_device_info info;
	enum mg_error error = identify(device, &info, &model);

	if (error)
		return error;
	if (!value || attribute <= 0 || attribute >= cudaDevAttrMax)
		return MG_ERROR_INVALID_VALUE;
	*value = attribute_value(attribute, &info, model);
	return MG_SUCCESS;
}

enum mg_error front_properties(int device, struct cudaDeviceProp *properties)
{
	const struct mg_model *model;
	struct mg_device_info info;
	enum mg_error error = properties ? identify(device, &info, &model) : MG_ERROR_INVALID_VALUE;

	if (!error)
		fill_properties(properties, &info, model);
	return error;
}

enum mg_error front_bus_id(int device, char *id, int size)
{
	struct mg_device_info info;
	enum mg_error error =
		id && size > 0 ? mg_device_get_info(device, &info) : MG_ERROR_INVALID_VALUE;

	if (!error && snprintf(id, size, "%04X:%02X:%02X.0", info.pci_domain, info.pci_bus,
			       info.pci_slot) >= size)
		return MG_ERROR_INVALID_VALUE;
	return error;
}

/* Reads [DOMAIN:]BUS:SLOT[.FUNCTION]. */
static bool parse_bus_id(const char *id, unsigned int *domain, unsigned int *bus,
			 unsigned int *slot)
{
	if (sscanf(id, "%x:%x:%x", domain, bus, slot) == 3)
		return true;
	*domain = 0;
	return sscanf(id, "%x:%x", bus, slot) == 2;
}

enum mg_error front_device_by_bus_id(const char *id, int *device)
{
	unsigned int domain, bus, slot;
	struct mg_device_info info;
	enum mg_error error;

	if (!device || !id || !parse_bus_id(id, &domain, &bus, &slot))
		return MG_ERROR_INVALID_VALUE;
	for (int i = 0; !(error = mg_device_get_info(i, &info)); i++) {
		if (info.pci_domain == domain && info.pci_bus == bus && info.pci_slot == slot) {
			*device = i;
			break;
		}
	}
	return error;
}
