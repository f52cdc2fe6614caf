# SPDX-License-Identifier: BSD-3-Clause

bench_peaks = []
foreach isa, flags : simd_isas
    bench_peaks += static_library('bench_peak_' + isa, 'peak.c',
            c_args: flags,
            dependencies: simd_dep)
endforeach

shared_library('bench_host', 'calls.c', 'device.c', 'facts.c',
        link_whole: bench_peaks,
        dependencies: [dpdk_driver_dep, qnn_dep],
        # Python loads it, and has no sanitizer's runtime to offer.
        override_options: ['b_sanitize=none', 'b_lundef=false'])
