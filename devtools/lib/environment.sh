# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# The variables under which a checkout's build is made and used. Sourced, not run.

# shellcheck source=devtools/lib/dpdk.sh
. "$(dirname "${BASH_SOURCE[0]}")/dpdk.sh"

# A checkout may lie below a world-writable folder, so its builds live in the cache.
build_link=$root/build-${QDEV_VARIANT:-dev}
build=$cache/builds/$(digest <<<"$build_link")

# prepend VARIABLE FOLDER
prepend() {
	export "$1=$2${!1:+:${!1}}"
}

# Without the link, the build is left over from an earlier checkout at the same path.
is_configured() {
	[[ $build_link -ef $build && -e $build/build.ninja ]]
}

use_dpdk() {
	installed_dpdk_fits && return
	prepend PATH "$cached_dpdk/bin"
	prepend LD_LIBRARY_PATH "$cached_dpdk/lib"
	prepend PKG_CONFIG_PATH "$cached_dpdk/lib/pkgconfig"
}

enter_environment() {
	use_dpdk
	prepend PATH "$venv/bin:$build/app/test-mldev:$build/examples"
	prepend LD_LIBRARY_PATH "$build/lib:$build/drivers/ml/qdev"
	prepend PKG_CONFIG_PATH "$build/meson-uninstalled"
	export QDEV_BUILD=$build QDEV_PLUGIN=$build/drivers/ml/qdev/librte_ml_qdev.so
	# Model cases that the tests generate, shared by all of a checkout's builds.
	export QDEV_CASES=$root/build-cases
	# ONNX Runtime's Python package would otherwise report on the tests to its makers.
	export ORT_DISABLE_TELEMETRY=1
}

# Builds what the benchmarks load, and installs the runtimes that they compare with.
enter_benchmark_environment() {
	quietly "$root/devtools/build.sh" drivers/ml/qdev/librte_ml_qdev.so bench/peers/libbench_host.so
	install_python_packages test
	install_python_packages bench
	enter_environment
}
