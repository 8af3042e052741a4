// SPDX-License-Identifier: MIT
/* The geometry of a cube map. Its faces look along +x, -x, +y, -y, +z and -z. */
#include <math.h>
#include <stdlib.h>

#include "fw/sm/texture.h"

/* For each face, the axes of space that its x and y run along, and which way. */
static const struct {
	uint8_t axis;
	int16_t sign;
} bearings[NR_FACES][2] = {
	{ { 2, -1 }, { 1, -1 } }, { { 2, 1 }, { 1, -1 } }, { { 0, 1 }, { 2, 1 } },
	{ { 0, 1 }, { 2, -1 } },  { { 0, 1 }, { 1, -1 } }, { { 0, -1 }, { 1, -1 } },
};

unsigned int mg_cube_face(const float direction[3])
{
	unsigned int major = 2;

	for (int axis = 1; axis >= 0; axis--)
		if (fabsf(direction[axis]) > fabsf(direction[major]))
			major = axis;
	return 2 * major + (direction[major] < 0);
}

void mg_cube_project(unsigned int face, const float direction[3], float place[2])
{
	float scale = 0.5f / (fabsf(direction[face / 2]) ?: 1);

	for (int i = 0; i < 2; i++)
		place[i] =
			direction[bearings[face][i].axis] * (float)bearings[face][i].sign * scale +
			0.5f;
}

unsigned int mg_cube_cross(unsigned int face, int32_t size, int32_t *x, int32_t *y)
{
	int32_t *place[] = { x, y }, centre[3] = { 0 }; /* of the texel, in half texels */
	unsigned int next = face;

	centre[face / 2] = face % 2 ? 1 - size : size - 1;
	for (int i = 0; i < 2; i++) {
		unsigned int axis = bearings[face][i].axis;

		centre[axis] = (2 * *place[i] + 1 - size) * bearings[face][i].sign;
		if (abs(centre[axis]) > size)
			next = 2 * axis + (centre[axis] < 0);
	}
	for (int i = 0; i < 2; i++)
		*place[i] =
			(centre[bearings[next][i].axis] * bearings[next][i].sign + size - 1) / 2;
	return next;
}
