// Says in words how one side stands, and which of two is better. A sample is the server's.

/** A number with its unit, whose first word is a plural. */
const quantity = (number, unit) => `${short(number)} ${number === 1 ? unit.replace(/^(\w+)s\b/, "$1") : unit}`;

/** A race scores its limit until it is finished, so until then only its progress tells. */
const isRace = session => !session.scoring.higher_is_better;

/** What can be charted and compared, each with its unit and its value in a sample. */
function measuresOf({scoring, underway}) {
  const score = {unit: scoring.name, of: sample => sample.score};
  const progress = {unit: scoring.progress, of: sample => sample.progress};
  if (!underway) return {score, progress};
  return {score, progress, begun: {unit: `${scoring.progress} or ${underway}`, of: sample => sample.progress + sample.underway}};
}

function describeStanding(session, {score, progress, underway, finished}) {
  const {scoring} = session;
  if (isRace(session) && finished) return `finished in ${quantity(score, scoring.name)}`;
  const made = quantity(progress, scoring.progress);
  if (!isRace(session)) return `${quantity(score, scoring.name)}, ${made}`;
  return session.underway ? `${made}, ${underway} ${session.underway}` : made;
}

/**
 * Ranks two samples as `hamelin eval` does, by score and then by progress. Before the
 * end, work that is under way counts as progress. The leader is 0, 1 or null.
 */
function compare(session, samples, final) {
  const {score, progress, begun = progress} = measuresOf(session);
  const measure = samples[0].score !== samples[1].score ? score : final ? progress : begun;
  const values = samples.map(measure.of);
  if (values[0] === values[1]) return {leader: null};
  const lowerIsBetter = measure === score && isRace(session);
  const leader = (values[0] < values[1]) === lowerIsBetter ? 0 : 1;
  const margin = Math.abs(values[0] - values[1]);
  // Close values get the decimals that tell them apart.
  const figure = value => Number(value.toFixed(clamp(Math.ceil(-Math.log10(margin)), 2, 12)));
  return {
    leader,
    margin: quantity(margin, measure.unit),
    figures: `${figure(values[leader])} against ${figure(values[1 - leader])}`,
    finishedAlone: isRace(session) && samples[leader].finished && !samples[1 - leader].finished,
  };
}

function describeLead(session, names, samples) {
  const {leader, margin, figures, finishedAlone} = compare(session, samples, false);
  if (leader === null) return "they are level";
  if (finishedAlone) return `${names[leader]} leads: it has finished, and ${names[1 - leader]} has not`;
  return `${names[leader]} leads by ${margin} (${figures})`;
}

function describeResult(session, names, samples) {
  const {leader, margin, figures, finishedAlone} = compare(session, samples, true);
  if (leader === null) return `it is a draw, each with ${describeStanding(session, samples[0]).replace("finished in ", "")}`;
  if (finishedAlone) return `${names[leader]} wins by more than ${margin}, since ${names[1 - leader]} did not finish`;
  const unfinished = isRace(session) && !samples[leader].finished ? "; neither finished" : "";
  return `${names[leader]} wins by ${margin} (${figures})${unfinished}`;
}
