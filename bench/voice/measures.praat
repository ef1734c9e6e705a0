# The measures of `rahmonic voice` for each labelled interval of a TextGrid's first tier, as CSV.
# H1-H2 is taken in every voiced frame or, as most scripts do and much sooner, at the interval's middle alone.
form Voice measures
  sentence Sound_path
  sentence Grid_path
  boolean Every_frame 1
endform

grid = Read from file: grid_path$
intervalCount = Get number of intervals: 1
sound = Read from file: sound_path$
pitch = To Pitch (cc): 0.01, 60, 15, "no", 0.03, 0.45, 0.01, 0.35, 0.14, 600
plusObject: sound
pulses = To PointProcess (cc)
selectObject: sound
intensity = To Intensity: 100, 0, "yes"
selectObject: sound
formant = To Formant (burg): 0.01, 5, 5500, 0.025, 50

writeInfoLine: "voicedShare,f0Median,f0Mean,f0Sd,f0P5,f0P95,f0MeanSt,f0SdSt,f0Slope,intensityDb,hnrDb,",
  ... "jitterPercent,jitterRapPercent,jitterPpq5Percent,shimmerPercent,shimmerApq3Percent,shimmerApq5Percent,",
  ... "cppDb,cppsDb,h1h2Db,f1,f2,f3"
for interval to intervalCount
  selectObject: grid
  label$ = Get label of interval: 1, interval
  if label$ <> ""
    start = Get start time of interval: 1, interval
    end = Get end time of interval: 1, interval
    @voicedFrames
    selectObject: pitch
    median = Get quantile: start, end, 0.5, "Hertz"
    mean = Get mean: start, end, "Hertz"
    sd = Get standard deviation: start, end, "Hertz"
    p5 = Get quantile: start, end, 0.05, "Hertz"
    p95 = Get quantile: start, end, 0.95, "Hertz"
    meanSt = Get mean: start, end, "semitones re 100 Hz"
    sdSt = Get standard deviation: start, end, "semitones"
    appendInfo: voicedShare, ",", median, ",", mean, ",", sd, ",", p5, ",", p95, ",", meanSt, ",", sdSt, ",", slope
    selectObject: intensity
    level = Get mean: start, end, "energy"
    selectObject: sound, pitch, pulses
    report$ = Voice report: start, end, 60, 600, 1.3, 1.6, 0.03, 0.45
    appendInfo: ",", level, ",", extractNumber(report$, "harmonics-to-noise ratio: ")
    names$# = {"Jitter (local)", "Jitter (rap)", "Jitter (ppq5)", "Shimmer (local)", "Shimmer (apq3)", "Shimmer (apq5)"}
    for name to size(names$#)
      appendInfo: ",", 100 * extractNumber(report$, names$#[name] + ": ")
    endfor
    @cepstralPeaks
    appendInfoLine: ",", cpp, ",", cpps, ",", h1h2, ",", formants#[1], ",", formants#[2], ",", formants#[3]
  endif
endfor

procedure voicedFrames
  selectObject: pitch
  .first = Get frame number from time: start
  .last = Get frame number from time: end
  .first = max(1, ceiling(.first))
  .last = min(object[pitch].nx, floor(.last))
  .columns$# = {"time", "f0", "f1", "f2", "f3", "h1h2"}
  .table = Create Table with column names: "frames", 0, .columns$#
  .count = 0
  .sums# = zero#(4)
  for .frame from .first to .last
    selectObject: pitch
    .f0 = Get value in frame: .frame, "Hertz"
    if .f0 <> undefined
      .time = Get time from frame number: .frame
      selectObject: formant
      .values# = {.time, .f0, 0, 0, 0, 0}
      for .n to 3
        .values#[2 + .n] = Get value at time: .n, .time, "hertz", "linear"
      endfor
      if every_frame or .frame = round((.first + .last) / 2)
        @harmonics: .time, .f0
        .values#[6] = harmonics.difference
      endif
      if sum(.values#) <> undefined
        selectObject: .table
        Append row
        .count += 1
        .sums# += {.time, .f0, .time * .f0, .time ^ 2}
        for .n to 6
          Set numeric value: .count, .columns$#[.n], .values#[.n]
        endfor
      endif
    endif
  endfor
  voicedShare = .count / (.last - .first + 1)
  slope = undefined
  h1h2 = undefined
  formants# = {undefined, undefined, undefined}
  selectObject: .table
  if .count > 1
    slope = (.count * .sums#[3] - .sums#[1] * .sums#[2]) / (.count * .sums#[4] - .sums#[1] ^ 2)
    h1h2 = Get mean: "h1h2"
    h1h2 *= if every_frame then 1 else .count fi
    for .n to 3
      formants#[.n] = Get quantile: "f" + string$(.n), 0.5
    endfor
  endif
  removeObject: .table
endproc

procedure harmonics: .time, .f0
  selectObject: sound
  .part = Extract part: .time - 2.5 / .f0, .time + 2.5 / .f0, "Hanning", 1, "no"
  .spectrum = To Spectrum: "yes"
  .ltas = To Ltas (1-to-1)
  .h1 = Get maximum: 0.8 * .f0, 1.2 * .f0, "parabolic"
  .h2 = Get maximum: 1.8 * .f0, 2.2 * .f0, "parabolic"
  .difference = .h1 - .h2
  removeObject: .part, .spectrum, .ltas
endproc

# The window is 0.1 s long, so a shorter interval is widened.
procedure cepstralPeaks
  .extra = max(0, 0.11 - (end - start)) / 2
  selectObject: sound
  .part = Extract part: start - .extra, end + .extra, "rectangular", 1, "no"
  .cepstrogram = To PowerCepstrogram: 60, 0.002, 5000, 50
  cpp = Get CPPS: "no", 0, 0, 60, 330, 0.05, "parabolic", 0.001, 0, "Straight", "Robust"
  cpps = Get CPPS: "no", 0.01, 0.001, 60, 330, 0.05, "parabolic", 0.001, 0, "Straight", "Robust"
  removeObject: .part, .cepstrogram
endproc
