.. Written by devtools/bench.sh --doc.

.. table:: Speed over the fastest peer, by burst size, and share of the core's peak at 32

   ==============  ======  =============  =============  ======  =============  ========  ========  ========
   Model           Target  qdev 256       qdev 512       Target  qdev 256       qdev 512  qdev 256  qdev 512
                   at 32   at 32          at 32          at 1    at 1           at 1      of peak   of peak
   ==============  ======  =============  =============  ======  =============  ========  ========  ========
   boosted_1       1x      10x            8.83x          1x      9.69x          9.05x
   boosted_2       1x      7.87x          7.55x          1x      6.66x          6.54x
   boosted_3       1x      7.18x          6.54x          1x      8.88x          7.88x
   conv_f32_1      1x      0.93x (short)  1.32x          1x      0.95x (short)  1.43x     39%       28%
   conv_f32_2      1x      1.26x          1.99x          1x      1.57x          2.56x     66%       52%
   conv_f32_3      1x      1.76x          1.96x          1x      2.60x          3.31x     27%       15%
   conv_f32_4      1x      0.61x (short)  0.96x (short)  1x      0.94x (short)  1.55x     71%       56%
   conv_f32_5      1x      1.24x          1.90x          1x      1.74x          2.39x     58%       44%
   conv_f32_6      1x      0.87x (short)  1.56x          1x      1.47x          2.34x     79%       70%
   conv_int8_1     1x      1.83x          3.17x          1x      2.37x          3.77x     23%       20%
   conv_int8_2     1x      1.04x          1.70x          1x      1.26x          2.14x     49%       40%
   conv_int8_3     1x      1.31x          1.97x          1x      1.68x          2.29x     33%       25%
   conv_int8_4     1x      0.97x (short)  1.72x          1x      1.16x          1.71x     47%       41%
   conv_int8_5     1x      1.03x          1.68x          1x      1.22x          1.73x     53%       44%
   conv_int8_6     1x      1.00x          1.72x          1x      1.24x          2.02x     49%       42%
   dense_f32_1     1x      0.75x (short)  1.10x          1x      0.96x (short)  1.25x     52%       38%
   dense_f32_2     1x      0.71x (short)  0.99x (short)  1x      1.75x          1.83x     44%       30%
   dense_f32_3     1x      0.71x (short)  1.22x          1x      1.16x          1.39x     80%       68%
   dense_int8_1    1x      0.89x (short)  1.24x          1x      1.75x          1.94x     37%       26%
   dense_int8_2    1x      0.68x (short)  1.22x          1x      1.10x          1.31x     73%       65%
   dense_int8_3    1x      0.80x (short)  1.31x          1x      1.19x          1.27x     64%       52%
   dense_int8_4    1x      0.76x (short)  0.74x (short)  1x      2.14x          2.05x     7%        3%
   dense_int8_5    1x      0.85x (short)  1.18x          1x      1.69x          1.71x     30%       21%
   dense_int8_6    1x      0.88x (short)  1.03x          1x      2.07x          2.03x     15%       9%
   dense_onnx_1    1x      3.92x          4.46x          1x      24x            23x       33%       19%
   dense_onnx_2    1x      4.05x          4.40x          1x      25x            21x       10%       5%
   dense_onnx_3    1x      4.55x          5.04x          1x      24x            24x       30%       16%
   forest_1        1x      12x            11x            1x      11x            9.65x
   forest_2        1x      8.36x          7.60x          1x      14x            13x
   forest_3        1x      9.81x          8.89x          1x      10x            9.50x
   geometric mean          1.73x          2.28x                  2.83x          3.35x
   ==============  ======  =============  =============  ======  =============  ========  ========  ========
