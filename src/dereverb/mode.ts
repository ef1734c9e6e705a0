/** Offline, an adaptive stage has learnt from the frames that it filters. Live, it must make do with the ones before. */
export type Mode = 'offline' | 'live';
