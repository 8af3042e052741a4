/* SPDX-License-Identifier: MIT */
/* What the sweep shares with saboteur.so, in the file that SABOTAGE names. */
#ifndef MG_TESTS_SABOTEUR_H
#define MG_TESTS_SABOTEUR_H

#define SABOTAGE_VARIABLE "SABOTAGE"

struct sabotage {
	long countdown; /* of calls in all processes: the one that takes it to 0 fails */
	char victim[128]; /* that call, and who made it */
};

#endif
