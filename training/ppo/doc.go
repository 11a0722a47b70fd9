// Package ppo holds the arithmetic of proximal policy optimisation. It knows no
// game, file or thread; package training brings those.
//
// A [Buffer] records a rollout, and links each transition to the same agent's next
// one by its [Trajectory]. [Buffer.Estimate] finds their advantages by generalised
// advantage estimation, [Buffer.Samples] lists them in sequences for a recurrent
// network, and a [Standardiser] scales the advantages.
// A [Loss] over a minibatch of samples is what an nn.Graph differentiates.
//
// A new term of the loss is a weight in [Objective] and a few lines in
// [Loss.Evaluate]. A whole new loss is another type that implements nn.Loss.
package ppo
