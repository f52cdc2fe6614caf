.. Written by devtools/bench.sh --doc.

.. table:: Speed over the fastest peer, by burst size, and share of the core's peak at 32

   ==============  ======  =============  =============  ======  =============  ========  ========  ========
   Model           Target  qdev 256       qdev 512       Target  qdev 256       qdev 512  qdev 256  qdev 512
                   at 32   at 32          at 32          at 1    at 1           at 1      of peak   of peak
   ==============  ======  =============  =============  ======  =============  ========  ========  ========
   boosted_1       1x      9.70x          8.92x          1x      11x            10x
   boosted_2       1x      9.20x          8.47x          1x      8.55x          8.10x
   boosted_3       1x      11x            9.64x          1x      7.60x          7.49x
   conv_f32_1      1x      1.32x          2.11x          1x      2.27x          2.94x     57%       45%
   conv_f32_2      1x      1.19x          1.73x          1x      1.62x          2.39x     57%       41%
   conv_f32_3      1x      0.87x (short)  1.44x          1x      1.12x          1.87x     54%       45%
   conv_f32_4      1x      1.06x          1.89x          1x      1.20x          2.20x     65%       58%
   conv_f32_5      1x      0.63x (short)  1.22x          1x      0.75x (short)  1.45x     76%       73%
   conv_f32_6      1x      1.09x          1.70x          1x      1.67x          2.77x     55%       43%
   conv_int8_1     1x      1.19x          2.01x          1x      2.15x          3.01x     28%       24%
   conv_int8_2     1x      1.15x          1.77x          1x      1.16x          1.74x     53%       41%
   conv_int8_3     1x      1.77x          2.56x          1x      2.83x          3.43x     22%       16%
   conv_int8_4     1x      1.69x          2.73x          1x      2.28x          3.07x     28%       23%
   conv_int8_5     1x      1.13x          1.67x          1x      1.36x          2.00x     41%       30%
   conv_int8_6     1x      1.13x          1.91x          1x      1.48x          2.34x     50%       42%
   dense_f32_1     1x      0.68x (short)  1.27x          1x      1.41x          1.69x     87%       81%
   dense_f32_2     1x      0.64x (short)  1.09x          1x      1.15x          1.64x     77%       65%
   dense_f32_3     1x      0.77x (short)  1.21x          1x      1.83x          1.80x     75%       59%
   dense_int8_1    1x      0.86x (short)  1.12x          1x      1.37x          1.38x     42%       28%
   dense_int8_2    1x      0.79x (short)  1.43x          1x      1.23x          1.58x     69%       62%
   dense_int8_3    1x      1.32x          1.62x          1x      1.66x          1.58x     27%       16%
   dense_int8_4    1x      1.41x          1.64x          1x      1.84x          1.62x     18%       11%
   dense_int8_5    1x      0.83x (short)  1.23x          1x      1.47x          1.66x     45%       34%
   dense_int8_6    1x      0.66x (short)  0.77x (short)  1x      2.02x          1.91x     15%       9%
   dense_onnx_1    1x      2.45x          3.20x          1x      11x            12x       47%       31%
   dense_onnx_2    1x      1.53x          2.30x          1x      9.59x          9.09x     69%       52%
   dense_onnx_3    1x      2.54x          3.43x          1x      16x            14x       47%       31%
   forest_1        1x      9.79x          9.37x          1x      10x            9.84x
   forest_2        1x      11x            9.14x          1x      9.07x          8.88x
   forest_3        1x      6.04x          5.88x          1x      10x            10x
   geometric mean          1.69x          2.33x                  2.71x          3.25x
   ==============  ======  =============  =============  ======  =============  ========  ========  ========
