/* SpeexDSP's noise suppressor on 16-bit samples at 16 kHz: speex INPUT.raw OUTPUT.raw */
#include <speex/speex_preprocess.h>
#include <stdio.h>

enum { SAMPLE_RATE = 16000, FRAME = 320 };

int main(int count, char **arguments) {
  if (count != 3) return 1;
  FILE *input = fopen(arguments[1], "rb"), *output = fopen(arguments[2], "wb");
  if (!input || !output) return 1;
  SpeexPreprocessState *state = speex_preprocess_state_init(FRAME, SAMPLE_RATE);
  spx_int16_t frame[FRAME];
  while (fread(frame, sizeof frame, 1, input)) {
    speex_preprocess_run(state, frame);
    fwrite(frame, sizeof frame, 1, output);
  }
  return fclose(output);
}
