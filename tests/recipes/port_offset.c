/* SPDX-License-Identifier: BSD-3-Clause */

/* The manual's function for binding a port by name, in a program that the tests can ask. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rte_mldev.h>

#define MAX_PORTS 8

/* Where the port with this name starts in a packed sample, in bytes, or -1 if there is none. */
static int64_t
port_offset(const struct rte_ml_io_info *ports, uint32_t nb_ports, const char *name)
{
	int64_t offset = 0;

	for (uint32_t i = 0; i < nb_ports; i++) {
		if (strcmp(ports[i].name, name) == 0)
			return offset;
		offset += (int64_t)ports[i].size;
	}
	return -1;
}

/* Prints the offset of WANTED, given the arguments WANTED NAME SIZE NAME SIZE... */
int
main(int argc, char **argv)
{
	struct rte_ml_io_info ports[MAX_PORTS];
	uint32_t nb_ports = 0;

	for (int i = 2; i + 1 < argc && nb_ports < MAX_PORTS; i += 2, nb_ports++) {
		snprintf(ports[nb_ports].name, sizeof(ports[nb_ports].name), "%s", argv[i]);
		ports[nb_ports].size = strtoul(argv[i + 1], NULL, 10);
	}
	printf("%lld\n", (long long)port_offset(ports, nb_ports, argv[1]));
	return 0;
}
