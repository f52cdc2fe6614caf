.. Written by devtools/bench.sh --doc.

.. table:: Hardware and versions

   =====================  ===============================================================================
   What                   Value
   =====================  ===============================================================================
   CPU                    AMD EPYC, family 26, model 2
   qdev 256               avx512vl (default); peak GMAC/s 65.3 in float32, 261 in int8
   qdev 512               avx512 (--force-max-simd-bitwidth=512); peak GMAC/s 131 in float32, 522 in int8
   ONNX Runtime           1.32.0
   LiteRT                 2.4.1
   OpenVINO               2026.5.1
   Rounds                 60
   Seed of random shapes  20270102
   =====================  ===============================================================================
