/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The vector width that a device chooses. The CPU's answer is faked, and the cap that the driver
 * gives lib/simd is recorded, so every case runs on any CPU. An argument forces EAL's width.
 */

#include <stdio.h>
#include <stdlib.h>

#include <rte_bus_vdev.h>
#include <rte_vect.h>

#include "fixture.h"
#include "simd_isa.h"

static unsigned int cpu_default, chosen_cap, forced;

/* clang-format off */
WRAP(unsigned int, simd_isa_default_bitwidth, (void), cpu_default)
WRAP(enum simd_isa, simd_isa_best, (unsigned int cap), __real_simd_isa_best(chosen_cap = cap))
/* clang-format on */

/* The application sets its width after the probe, as it must for a device of EAL's command line. */
static unsigned int
width_of(const char *args, unsigned int cpu, unsigned int application)
{
	struct request *request = requests_create(1);
	unsigned int initial = rte_vect_get_max_simd_bitwidth(), cap;

	cpu_default = cpu;
	device_probe(args);
	assert_null(strstr(log_text(), "force-max"));
	if (application != 0)
		assert_ok(rte_vect_set_max_simd_bitwidth(application));
	device_configure(1, NULL);
	assert_ok(rte_ml_dev_start(DEV));
	model_add("affine.onnx");
	cap = chosen_cap;
	assert_contains(dump_text(), simd_isa_name(__real_simd_isa_best(cap)));
	run(request, 1);
	assert_result(request, 1);

	assert_int_equal(rte_vect_get_max_simd_bitwidth(),
			 application != 0 ? application : initial);
	assert_int_equal(rte_vect_set_max_simd_bitwidth(initial), forced != 0 ? -EPERM : 0);
	assert_ok(rte_vdev_uninit(DEV_NAME));
	return cap;
}

static void
the_cpu_decides_by_default(void **state __rte_unused)
{
	/* On Arm, EAL's default is no cap at all. */
	assert_int_equal(width_of("", 512, 0), RTE_MAX(512, RTE_VECT_DEFAULT_SIMD_BITWIDTH));
	assert_int_equal(width_of("", 256, 0), RTE_VECT_DEFAULT_SIMD_BITWIDTH);
}

static void
the_application_is_obeyed(void **state __rte_unused)
{
	assert_int_equal(width_of("", 512, 128), 128);
	assert_int_equal(width_of("", 512, 64), 64);
	assert_int_equal(width_of("", 256, 512), 512);
}

static void
simd_bits_only_lowers(void **state __rte_unused)
{
	assert_int_equal(width_of("simd_bits=64", 512, 0), 64);
	assert_int_equal(width_of("simd_bits=128", 512, 0), 128);
	assert_int_equal(width_of("simd_bits=256", 512, 0), 256);
	assert_int_equal(width_of("simd_bits=512", 512, 0), 512);
	assert_int_equal(width_of("simd_bits=512", 512, 128), 128);
}

static void
a_forced_width_is_obeyed(void **state __rte_unused)
{
	assert_int_equal(width_of("", 512, 0), forced);
	assert_int_equal(width_of("", 256, 0), forced);
	assert_int_equal(width_of("simd_bits=512", 512, 0), forced);
	assert_int_equal(width_of("simd_bits=64", 512, 0), 64);
}

int
main(int argc, char **argv)
{
	static const struct CMUnitTest free_tests[] = {
		DEVICE_TEST(the_cpu_decides_by_default),
		DEVICE_TEST(the_application_is_obeyed),
		DEVICE_TEST(simd_bits_only_lowers),
	};
	static const struct CMUnitTest forced_tests[] = {DEVICE_TEST(a_forced_width_is_obeyed)};
	static char option[64];

	if (argc == 1)
		return fixture_run(free_tests, RTE_DIM(free_tests), false);
	forced = strtoul(argv[1], NULL, 10);
	snprintf(option, sizeof(option), "--force-max-simd-bitwidth=%u", forced);
	fixture_eal_option = option;
	return fixture_run(forced_tests, RTE_DIM(forced_tests), false);
}
