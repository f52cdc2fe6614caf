.. Written by devtools/bench.sh --doc.

.. table:: Speed over the fastest peer, by burst size, and share of the core's peak at 32

   ==============  ======  =============  =============  ======  =============  =============  ========  ========
   Model           Target  qdev 256       qdev 512       Target  qdev 256       qdev 512       qdev 256  qdev 512
                   at 32   at 32          at 32          at 1    at 1           at 1           of peak   of peak
   ==============  ======  =============  =============  ======  =============  =============  ========  ========
   boosted_1       1x      9.14x          8.17x          1x      8.19x          7.81x
   boosted_2       1x      8.85x          7.97x          1x      8.20x          8.08x
   boosted_3       1x      11x            9.36x          1x      7.24x          6.87x
   conv_f32_1      1x      1.30x          2.10x          1x      2.17x          2.89x          57%       46%
   conv_f32_2      1x      1.20x          1.78x          1x      1.61x          2.45x          58%       43%
   conv_f32_3      1x      0.83x (short)  1.40x          1x      1.15x          1.90x          54%       46%
   conv_f32_4      1x      1.07x          1.92x          1x      1.21x          2.25x          68%       61%
   conv_f32_5      1x      0.63x (short)  1.22x          1x      0.75x (short)  1.45x          76%       74%
   conv_f32_6      1x      1.10x          1.72x          1x      1.69x          2.85x          56%       44%
   conv_int8_1     1x      1.14x          1.89x          1x      1.76x          2.14x          27%       22%
   conv_int8_2     1x      1.15x          1.78x          1x      1.16x          1.72x          53%       41%
   conv_int8_3     1x      1.62x          2.34x          1x      2.13x          2.56x          21%       15%
   conv_int8_4     1x      1.52x          2.09x          1x      2.03x          2.52x          25%       17%
   conv_int8_5     1x      1.12x          1.66x          1x      1.35x          2.01x          41%       30%
   conv_int8_6     1x      1.13x          1.93x          1x      1.47x          2.39x          50%       42%
   dense_f32_1     1x      0.67x (short)  1.27x          1x      1.48x          1.66x          85%       80%
   dense_f32_2     1x      0.58x (short)  1.04x          1x      0.92x (short)  1.23x          68%       62%
   dense_f32_3     1x      0.67x (short)  1.13x          1x      1.31x          1.35x          65%       54%
   dense_int8_1    1x      0.79x (short)  1.11x          1x      0.74x (short)  0.87x (short)  38%       27%
   dense_int8_2    1x      0.74x (short)  1.35x          1x      0.78x (short)  1.11x          63%       57%
   dense_int8_3    1x      1.30x          1.64x          1x      0.85x (short)  0.86x (short)  26%       16%
   dense_int8_4    1x      1.40x          1.61x          1x      1.20x          0.75x (short)  18%       10%
   dense_int8_5    1x      0.82x (short)  1.25x          1x      0.76x (short)  0.82x (short)  44%       34%
   dense_int8_6    1x      0.64x (short)  0.75x (short)  1x      0.63x (short)  0.63x (short)  14%       8%
   dense_onnx_1    1x      2.25x          3.27x          1x      8.71x          9.44x          41%       30%
   dense_onnx_2    1x      1.50x          2.22x          1x      7.71x          7.79x          65%       48%
   dense_onnx_3    1x      2.49x          3.52x          1x      10x            9.85x          45%       32%
   forest_1        1x      9.64x          9.19x          1x      8.45x          8.67x
   forest_2        1x      10.00x         8.82x          1x      6.56x          6.57x
   forest_3        1x      6.24x          6.11x          1x      11x            11x
   geometric mean          1.63x          2.27x                  2.16x          2.59x
   ==============  ======  =============  =============  ======  =============  =============  ========  ========
