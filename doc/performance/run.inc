.. Written by devtools/bench.sh --doc.

.. table:: Hardware and versions

   =====================  ============================
   What                   Value
   =====================  ============================
   CPU                    AMD EPYC, family 25, model 1
   Instruction set        avx2
   Peak GMAC/s            51.5 in f32, 83.0 in int8
   ONNX Runtime           1.32.0
   LiteRT                 2.4.1
   OpenVINO               2026.5.1
   oneDAL                 2026.2.0
   LightGBM               4.7.0
   XGBoost                3.2.0
   CatBoost               1.2.10
   Rounds                 30
   Seed of random models  1
   =====================  ============================
