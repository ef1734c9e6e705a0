import type { LookSurvey } from './looks.ts';

/** The figures of a survey that layouts are ranked by, all in decibels and better when higher. */
export const GOALS = {
  directivity: { label: 'mean directivity', of: (survey: LookSurvey) => survey.directivityDb.mean },
  'worst-directivity': { label: 'worst-case directivity', of: (survey: LookSurvey) => survey.directivityDb.worst },
  rejection: { label: 'mean rejection', of: (survey: LookSurvey) => survey.rejectionDb.mean },
  'worst-rejection': {
    label: 'worst-case rejection',
    of: (survey: LookSurvey) => survey.rejectionDb.worst,
  },
};

/** A measure's mean over the looks, or its value at the worst of them. */
export type Goal = keyof typeof GOALS;
